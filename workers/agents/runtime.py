"""What HQ asks of an agent runtime. Tools, steering and budgets know nothing more of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from workers.sandbox.box import Box

MODEL_PORT = 7801


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str
    refused: bool = False


@dataclass(frozen=True)
class Assignment:
    model: str
    system: str
    own_tools: Sequence[str]  # the runtime's, such as Bash
    hq_tools: Sequence[ToolSpec]
    box: Box  # reaches the model at MODEL_PORT
    folder: Path  # for the runtime's own files; a second conversation in it continues the first


@dataclass(frozen=True)
class ToolUse:
    name: str
    is_hq: bool
    is_command: bool


class Driver(Protocol):
    async def opening(self) -> str:
        """The first message. It is written while the runtime starts."""

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply: ...

    async def before_tool(self, use: ToolUse) -> str | None:
        """A text here is what the agent hears in place of the tool's running."""

    async def after_tool(self, use: ToolUse, *, failed: bool) -> str | None:
        """A text here is heard after the tool's result."""

    async def next_interruption(self) -> str:
        """Waits for a text that must cut the running command short."""

    def turn_over(self, failure: str | None) -> None:
        """The agent has nothing more to say, or has failed."""

    def note(self, kind: str, text: str) -> None:
        """A line for the archive."""
