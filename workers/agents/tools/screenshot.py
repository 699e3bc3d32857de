"""A role's eyes on a web page."""

from typing import Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from hq_core.base.limits import SCREENSHOT_STEPS
from hq_core.base.storage.database import Tx
from hq_core.model.team import Run
from hq_core.records.team.roles import Role
from workers.agents.toolbox import AsyncTool, RoleContext, RoleTool
from workers.base.tool import Reply
from workers.sandbox_tools.screenshot import take_screenshot
from workers.sandbox_tools.shell import Shell


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    do: Literal["click", "type", "press", "wait"]
    on: str = ""
    text: str = ""


class Screenshot(RoleTool, AsyncTool):
    """See a web page or HTML file in a fresh browser. on, element: Playwright selectors."""

    url: str = Field(min_length=1, max_length=4096)
    phone: bool = False
    whole: bool = Field(False, validation_alias=AliasChoices("whole", "full_page", "fullPage"))
    element: str = Field("", validation_alias=AliasChoices("element", "selector"))
    steps: list[Step] = Field(default_factory=list)

    @field_validator("steps")
    @classmethod
    def _not_too_many(cls, steps: list[Step]) -> list[Step]:
        if len(steps) > SCREENSHOT_STEPS:
            raise ValueError(f"one call takes at most {SCREENSHOT_STEPS}")
        return steps

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        """A page runs code, so it is no less than a command."""
        return "Bash" in role.tools

    async def reply(self, context: RoleContext, shell: Shell) -> Reply:
        return await take_screenshot(shell, self.model_dump())
