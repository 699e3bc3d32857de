"""How a surface is built and checked in a sandbox, and what came of a command."""

from pydantic import BaseModel, ConfigDict


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    setup: str = ""
    checks: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()  # host folders, seen read-only at the same path
    env: dict[str, str] = {}
    files: dict[str, str] = {}  # path in the clone -> text; never committed
    hosts: tuple[str, ...] = ()  # named by the owner
    services: tuple[str, ...] = ()


class Outcome(BaseModel):
    """One command as HQ itself saw it end. `output` keeps the end of a long one."""

    command: str
    exit_code: int
    output: str
    seconds: float

    @property
    def passed(self) -> bool:
        return self.exit_code == 0
