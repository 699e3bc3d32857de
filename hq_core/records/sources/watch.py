"""A source that runs a lookup or a reading MCP tool on a schedule."""

import json
import re
from datetime import timedelta
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from hq_core.base.errors import Refused
from hq_core.base.limits import ACTION_ARGUMENTS_CHARACTERS
from hq_core.base.plain_text import printable
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Kind
from hq_core.model.mcp import Use
from hq_core.records.actions.catalogue import definition_of, find_command
from hq_core.records.actions.definition import validate_arguments
from hq_core.records.chat.language import phrase
from hq_core.records.mcp.servers import find_server
from hq_core.records.mcp.tools import find_tool
from hq_core.records.sources.kinds import SourceKind


class Watch(SourceKind):
    """Runs a lookup, or a reading MCP tool (SERVER.TOOL), every few minutes, and files each new
    item of its result. For JSON or CSV, these name fields: key identifies an item (default: id),
    title is its heading, changed tells that it came again, items holds the list. For other text,
    each line is an item, or each match of the regular expression `pattern` starts one and is its
    key. existing: also file what is there at first."""

    called = "watch"
    lookup: str = ""
    tool: str = ""
    arguments: dict[str, Any] = Field(default_factory=dict)
    minutes: int = Field(15, ge=1, le=7 * 24 * 60)
    key: str = ""
    title: str = ""
    changed: str = ""
    items: str = ""
    pattern: str = ""
    existing: bool = False

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except re.error as fault:
            raise ValueError(f"it is no regular expression ({fault})") from None
        return pattern

    @model_validator(mode="after")
    def _reads_one_thing(self) -> Self:
        if bool(self.lookup) == bool(self.tool):
            raise ValueError("give either lookup or tool")
        return self

    @property
    def lookup_arguments(self) -> dict[str, str]:
        return {name: str(value) for name, value in self.arguments.items()}

    def pause(self) -> timedelta:
        return timedelta(minutes=self.minutes)

    def shown(self, tx: Tx, name: str) -> str:
        self._check(tx)
        line = phrase(tx, "source-watch", what=self.lookup or self.tool, minutes=self.minutes)
        others = self.model_dump(exclude_defaults=True, exclude={"lookup", "tool", "minutes"})
        return printable(f"{line} {json.dumps(others, ensure_ascii=False)}") if others else line

    def _check(self, tx: Tx) -> None:
        if len(self.model_dump_json(exclude_defaults=True)) > ACTION_ARGUMENTS_CHARACTERS:
            most = ACTION_ARGUMENTS_CHARACTERS
            raise Refused(f"A watch's settings are at most {most:,} characters: shorten them.")
        if self.lookup:
            definition = definition_of(find_command(tx, Kind.LOOKUP, self.lookup))
            validate_arguments(definition, self.lookup_arguments)
            return
        server, _, name = self.tool.partition(".")
        if (tool := find_tool(tx, find_server(tx, server), name)).row.use is not Use.READING:
            raise Refused(f"{tool.name} is not a reading tool, so no watch may call it.")
