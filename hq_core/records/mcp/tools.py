"""A server's tools, and which of them an agent may call."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.mcp import McpServer, McpTool, Use
from hq_core.records.mcp.servers import servers_of
from hq_core.records.team.roles import Role

_ADDRESS = re.compile(r"(^|[_-])(?i:ur[li]s?)$|[a-z](Ur[li]|UR[LI])s?$")


class ToolDefinition(BaseModel, defer_build=True):
    """All that HQ takes from a server about a tool. Any change in it switches the tool off."""

    name: str
    description: str = ""
    arguments: dict[str, Any] = {}  # a JSON Schema
    says_it_reads: bool = False
    says_it_is_closed: bool = False  # that is, it reaches nothing but its own service
    fault: str = ""  # why it cannot be used

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()

    @property
    def usual_use(self) -> Use:
        """An address can carry data out, so a tool that opens one is an action."""
        takes_address = any(map(_ADDRESS.search, self.arguments.get("properties", ())))
        is_safe = self.says_it_reads and (self.says_it_is_closed or not takes_address)
        return Use.READING if is_safe else Use.ACTION


@dataclass(frozen=True)
class ServerTool:
    server: McpServer
    row: McpTool

    @property
    def name(self) -> str:
        return f"{self.server.name}.{self.row.name}"

    @property
    def definition(self) -> ToolDefinition:
        return ToolDefinition.model_validate(self.row.definition)

    @property
    def state(self) -> str:
        """Its use, unless it is `broken`, or waits for the owner as `new` or `changed`."""
        if self.row.definition["fault"]:
            return "broken"
        if self.row.use is not Use.OFF and self.row.allowed != self.row.digest:
            return "changed" if self.row.allowed else "new"
        return self.row.use.value

    @property
    def is_on(self) -> bool:
        return self.state in (Use.READING, Use.ACTION)

    @property
    def waits_for_owner(self) -> bool:
        return self.state in ("new", "changed")

    def require_on(self) -> None:
        if self.waits_for_owner:
            raise Refused(f"{self.name} is {self.state}, and is off until the owner allows it.")
        if not self.is_on:
            why = self.definition.fault or "the owner has switched it off"
            raise Refused(f"{self.name} cannot be called: {why}.")


def tools_of(tx: Tx, server: McpServer) -> list[ServerTool]:
    listed = select(McpTool).filter_by(server_id=server.id, is_listed=True).order_by(McpTool.name)
    return [ServerTool(server, row) for row in tx.scalars(listed)]


def find_tool(tx: Tx, server: McpServer, name: str) -> ServerTool:
    if (row := tx.get(McpTool, (server.id, one_line(name)))) and row.is_listed:
        return ServerTool(server, row)
    raise Refused(f"The server {server.name} has no tool {one_line(name, 80)!r}.")


def usable_tools(tx: Tx, role: Role) -> list[ServerTool]:
    tools = (tool for server in servers_of(tx, role) for tool in tools_of(tx, server))
    return [t for t in tools if t.is_on and (t.row.use is Use.READING or not role.read_only)]


def permitted_tool(tx: Tx, role: Role, name: str) -> ServerTool:
    tools = [tool for server in servers_of(tx, role) for tool in tools_of(tx, server)]
    if len(named := tools_named(tools, name)) != 1:
        usable = [tool.name for tool in named or usable_tools(tx, role)]
        near = get_close_matches(name[:200], usable, 3, 0 if named else 0.6)
        fix = f"Did you mean {' or '.join(near)}?" if near else "Find one with mcp_tools."
        raise Refused(f"You have no tool {one_line(name, 80)!r}. {fix}")
    named[0].require_on()
    if role.read_only and named[0].row.use is not Use.READING:
        raise Refused(f"{named[0].name} is an action, and a {role.name} only reads.")
    return named[0]


def tools_named(tools: Sequence[ServerTool], name: str) -> list[ServerTool]:
    """Models also leave the server out, or write `mcp__server__tool` as other programs do."""
    exact = [tool for tool in tools if tool.name == name]
    spelt = re.sub(r"__|[/:]", ".", name.strip().removeprefix("mcp__"), count=1)
    return exact or [tool for tool in tools if spelt == tool.name or name == tool.row.name]
