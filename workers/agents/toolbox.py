"""The `hq` tools. Each is a class in `tools/`: its fields are arguments, its docstring the help."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError

from hq_core.delivery.work import Change
from hq_core.errors import Refused
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from hq_core.team.incarnations import own_task
from hq_core.team.roles import Role
from hq_core.team.tables import Run
from hq_core.team.tacts import task_to_decide
from workers.agents import tools
from workers.agents.handouts import Handouts
from workers.agents.runtime import ToolSpec
from workers.jobs.context import JobContext
from workers.workshop import Workshop

# pydantic enforces these, and every request would pay for spelling them out.
UNSPOKEN = ("title", "default", "minLength", "maxLength", "additionalProperties")


@dataclass
class Seat:
    """What a tool can use."""

    context: JobContext
    run: Run
    role: Role
    handouts: Handouts

    @contextmanager
    def write(self, *, wake: bool = True) -> Iterator[tuple[Tx, Run]]:
        with self.context.write(wake=wake) as tx:
            yield tx, tx.get_one(Run, self.run.id)


class ProducerSeat(Seat):
    @contextmanager
    def deciding(self, name: str) -> Iterator[tuple[Tx, Run, Task]]:
        with self.write() as (tx, tact):
            yield tx, tact, task_to_decide(tx, tact, name)


@dataclass
class RoleSeat(Seat):
    workshop: Workshop
    title: str
    # Set by a tool that ends the work. It is carried out once every process has ended.
    last_word: "LastWord | None" = None
    heard_packet: bool = False
    weighed: dict[str, tuple[Change, dict[str, bytes]]] = field(default_factory=dict)

    @contextmanager
    def working(
        self, name: str | None = None, *, wake: bool = False
    ) -> Iterator[tuple[Tx, Run, Task]]:
        with self.write(wake=wake) as (tx, run):
            yield tx, run, own_task(tx, run, name)


@dataclass(frozen=True)
class LastWord:
    is_submission: bool
    text: str


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid")
    called: ClassVar[str]
    interruptible: ClassVar[bool] = False  # it is slow and only reads, so a RED does not wait

    def __init_subclass__(cls) -> None:
        cls.called = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        """Let this depend only on lasting settings: a changed list of tools misses the cache."""
        return True

    @classmethod
    @cache
    def spec(cls) -> ToolSpec:
        schema = cls.model_json_schema()
        compact = _compact(schema, schema.pop("$defs", {}))
        compact.pop("description", None)
        return ToolSpec(cls.called, " ".join(inspect.cleandoc(cls.__doc__ or "").split()), compact)

    @classmethod
    def parse(cls, arguments: dict[str, Any]) -> "Tool":
        try:
            return cls.model_validate(arguments)
        except ValidationError as invalid:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())
            raise Refused(f"{'; '.join(faults)}. Correct that and call again.") from None

    def run(self, seat: Any) -> str:
        raise NotImplementedError


class ProducerTool(Tool):
    """`run` takes a ProducerSeat."""


class RoleTool(Tool):
    """`run` takes a RoleSeat."""


def load_tools() -> None:
    for module in pkgutil.iter_modules(tools.__path__, f"{tools.__name__}."):
        import_module(module.name)
    for tool in (*ProducerTool.__subclasses__(), *RoleTool.__subclasses__()):
        tool.spec()


def tools_for(tx: Tx, kind: type[Tool], run: Run, role: Role) -> dict[str, type[Tool]]:
    known = sorted(kind.__subclasses__(), key=lambda tool: tool.called)
    return {tool.called: tool for tool in known if tool.offered(tx, run, role)}


def _compact(schema: dict[str, Any], named: dict[str, Any]) -> dict[str, Any]:
    schema = dict(schema)
    if choices := schema.pop("anyOf", None):
        # An optional argument is left out, not sent as null.
        schema = choices[0] | schema
    if reference := schema.pop("$ref", None):
        schema = named[reference.rpartition("/")[2]] | schema
    if "items" in schema:
        schema["items"] = _compact(schema["items"], named)
    if "properties" in schema:
        schema["properties"] = {k: _compact(v, named) for k, v in schema["properties"].items()}
    return {key: value for key, value in schema.items() if key not in UNSPOKEN}
