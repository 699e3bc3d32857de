"""Two tools stand for all of the MCP servers' tools. The SDK is loaded at the first call."""

import asyncio
import json
from contextlib import suppress
from typing import Any, ClassVar

from pydantic import Field, field_validator

from hq_core.base.storage.database import Tx
from hq_core.model.team import Run
from hq_core.records.mcp.servers import servers_of
from hq_core.records.team.roles import Role
from workers.agents.toolbox import AsyncTool, ProducerTool, RoleTool, ToolContext
from workers.base.tool import Reply
from workers.sandbox_tools.shell import Shell


class _ForServers(AsyncTool):
    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return bool(servers_of(tx, role))


class _Search(_ForServers):
    only_reads: ClassVar[bool] = True
    query: str = Field("", max_length=2000)

    async def reply(self, context: ToolContext, shell: Shell) -> Reply:
        from workers.agents.mcp_search import describe_tools

        return Reply(await asyncio.to_thread(describe_tools, context, self.query))


class _Call(_ForServers):
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_object(cls, given: Any) -> Any:
        """Models often write an object of free form as a string."""
        with suppress(TypeError, ValueError):
            given = json.loads(given)
        return given or {}


class McpTools(_Search, RoleTool):
    """Show MCP tools with their arguments. query: tools' names, or words to search for."""


class McpCall(_Call, RoleTool):
    """Call an MCP tool, named SERVER.TOOL. One that changes something waits for the owner's tap,
    runs once and gives its result. why: for the owner. again: repeat the very same change."""

    why: str | None = None
    again: bool | None = None

    async def reply(self, context: ToolContext, shell: Shell) -> Reply:
        from workers.agents.mcp_calls import call

        return await call(context, self.tool, self.arguments, self.why or "", bool(self.again))


class ProducersMcpTools(_Search, ProducerTool):
    """Show MCP tools with their arguments. query: tools' names, or words to search for."""

    called = "mcp_tools"


class ProducersMcpCall(_Call, ProducerTool):
    """Call a reading MCP tool, named SERVER.TOOL, for a quick question or to check a fact."""

    called = "mcp_call"
    only_reads: ClassVar[bool] = True

    async def reply(self, context: ToolContext, shell: Shell) -> Reply:
        from workers.agents.mcp_calls import call

        return await call(context, self.tool, self.arguments)
