"""The use cases that reach a server: add it, list its tools anew, and call one of them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any

from hq_core.base.errors import HQError, Refused
from hq_core.base.limits import MCP_FIRST_START_SECONDS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.base.storage.vault import forget_secret
from hq_core.model.mcp import McpServer, Use
from hq_core.records.mcp.connection import Connection
from hq_core.records.mcp.servers import (
    connection_of,
    find_server,
    require_free_name,
    sign_in_name,
    store_server,
)
from hq_core.records.mcp.tools import ServerTool, ToolDefinition, find_tool, tools_of
from hq_core.rules.mcp.call_results import Answer
from hq_core.rules.mcp.tool_changes import allow, ask_about_tools, note_tools
from workers.mcp.client import Session, list_tools
from workers.mcp.link import Link, SignInNeeded
from workers.mcp.schemas import check_arguments


def add_server(
    db: Database,
    settings: Settings,
    name: str,
    connection: Connection,
    *,
    about: str = "",
    sign_in: Callable[[Link], None] | None = None,
    seconds: int = 0,
) -> list[ToolDefinition]:
    """Connects, and stores the server with the tools that it has now allowed.

    A server that wants OAuth is given to `sign_in`. With none, `SignInNeeded` is raised.
    """
    with db.read() as tx:
        require_free_name(tx, name)
    # A command's first start may download it.
    seconds = seconds or (MCP_FIRST_START_SECONDS if connection.words else 0)
    try:
        listed = asyncio.run(list_tools(Link(db, settings, name, connection), seconds))
    except SignInNeeded:
        if sign_in is None:
            raise
        connection = connection.model_copy(update={"signs_in": True})
        listed = _after_sign_in(Link(db, settings, name, connection), sign_in)
    with db.write(wake=False) as tx:
        server = store_server(tx, settings, name, connection, about)
        note_tools(tx, server, listed)
        for tool in tools_of(tx, server):
            allow(tool)
    return listed


def _after_sign_in(link: Link, sign_in: Callable[[Link], None]) -> list[ToolDefinition]:
    try:
        sign_in(link)
        return asyncio.run(list_tools(link))
    except BaseException:
        with link.db.write(wake=False) as tx:
            forget_secret(tx, sign_in_name(link.name))
        raise


def link_to(db: Database, settings: Settings, name: str) -> tuple[McpServer, Link]:
    with db.read() as tx:
        server = find_server(tx, name)
        connection = connection_of(tx, settings, server)
    return server, Link(db, settings, name, connection)


def refresh_tools(db: Database, settings: Settings, name: str) -> None:
    server, link = link_to(db, settings, name)
    _note(db, server, asyncio.run(list_tools(link)))


class OpenServers:
    """Keeps each connection until `aclose`, so that a server keeps its state between calls."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._sessions: dict[int, Session] = {}  # by the server's id
        self._turns = defaultdict[str, asyncio.Lock](asyncio.Lock)

    async def call(
        self,
        name: str,
        tool: str,
        arguments: dict[str, Any],
        just_before: Callable[[ServerTool], None],
    ) -> Answer:
        """Lists the tools first, on the same connection, so that a changed one is not called.

        `just_before` stops the call by raising `Refused`.
        """
        server, link = await asyncio.to_thread(link_to, self._db, self._settings, name)

        def admit(listed: list[ToolDefinition]) -> None:
            _note(self._db, server, listed)
            with self._db.read() as tx:
                found = find_tool(tx, server, tool)
            found.require_on()
            check_arguments(found, arguments)
            just_before(found)

        async with self._turns[name]:
            await asyncio.to_thread(admit, await self._tools(server, link))
            return await self._sessions[server.id].call(tool, arguments)

    async def read(self, name: str, tool: str, arguments: dict[str, Any]) -> Answer:
        return await self.call(name, tool, arguments, _require_reading)

    async def aclose(self) -> None:
        sessions, self._sessions = self._sessions, {}
        self._turns.clear()
        await asyncio.gather(*(each.aclose() for each in sessions.values()))

    async def _tools(self, server: McpServer, link: Link) -> list[ToolDefinition]:
        """Connects anew if a key has changed, or if the connection has failed in any way."""
        if kept := self._sessions.get(server.id):
            if kept.link.connection == link.connection:
                kept.link.hidden |= link.hidden
                with suppress(HQError):
                    return await kept.tools()
            await kept.aclose()
        session = self._sessions[server.id] = Session(link)
        return await session.tools()


async def call_reading_tool(
    db: Database, settings: Settings, server: str, tool: str, arguments: dict[str, Any]
) -> Answer:
    async with aclosing(OpenServers(db, settings)) as servers:
        return await servers.read(server, tool, arguments)


def _require_reading(tool: ServerTool) -> None:
    if tool.row.use is not Use.READING:
        raise Refused(f"{tool.name} is an action: it runs only after the owner's tap.")


def _note(db: Database, server: McpServer, listed: list[ToolDefinition]) -> None:
    with db.read() as tx:
        if {t.row.digest for t in tools_of(tx, server)} == {each.digest for each in listed}:
            return
    with db.write() as tx:
        if tx.get(McpServer, server.id) is None:
            raise Refused(f"The MCP server {server.name} has been removed.")
        if note_tools(tx, server, listed):
            ask_about_tools(tx, server)
