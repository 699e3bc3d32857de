"""One connection to a server, through the SDK. Whatever goes wrong becomes one `ServerFault`."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from hq_core.base.errors import HQError
from hq_core.base.limits import MCP_TOOLS
from hq_core.base.plain_text import ending, one_line
from hq_core.records.mcp.tools import ToolDefinition
from hq_core.rules.mcp.call_results import Answer
from workers.mcp.answers import answer_from, definition_from
from workers.mcp.http import http_transport
from workers.mcp.link import Link, ServerFault, SignInNeeded
from workers.mcp.stdio import stdio_transport
from workers.mcp.watch import Watch

T = TypeVar("T")

# The SDK logs what a server sent, which may hold a secret.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class Session:
    def __init__(self, client: Client, link: Link, watch: Watch) -> None:
        self._client, self._link, self._watch = client, link, watch

    async def tools(self) -> list[ToolDefinition]:
        listed, cursor = list[types.Tool](), None
        while True:
            page = await self._client.list_tools(cursor=cursor)
            listed += page.tools
            if len(listed) > MCP_TOOLS:
                raise ServerFault(self._link.name, f"it listed over {MCP_TOOLS:,} tools")
            if not (cursor := page.next_cursor):
                break
        found = (definition_from(tool, self._link) for tool in listed)
        return list({each.name: each for each in found}.values())

    async def call(self, tool: str, arguments: dict[str, Any]) -> Answer:
        try:
            return answer_from(await self._client.call_tool(tool, arguments), self._link)
        except MCPError as error:
            if isinstance(error, ConnectionClosedError) or self._watch.status >= 400:
                raise
            return Answer(self._link.blanked(error.message), failed=True)


async def talk(link: Link, work: Callable[[Session], Awaitable[T]], seconds: int = 0) -> T:
    """Connects, does the work and disconnects, all within the server's time limit."""
    watch, done, failure = Watch(), list[T](), None
    seconds = seconds or link.connection.seconds
    watch.scope.deadline = anyio.current_time() + seconds
    try:
        with watch.scope:
            async with AsyncExitStack() as stack:
                client = await _connect(stack, link, watch)
                done.append(await work(Session(client, link, watch)))
    except Exception as raised:
        failure = _innermost(raised)
    if done:  # A failure to say goodbye does not undo an answer.
        return done[0]
    if isinstance(failure, HQError):
        raise failure
    has_key = "authorization" in map(str.lower, link.connection.headers)
    if isinstance(failure, AuthorizationRequiredError) or (watch.status == 401 and not has_key):
        raise SignInNeeded(link.name)
    cause = watch.fault or (_cause(failure, watch) if failure else f"it took over {seconds} s")
    cause = one_line(link.blanked(cause), 400).rstrip(".")
    if said := " ".join(link.blanked(watch.last_words.decode(errors="replace")).split()):
        cause += f" (its last words: {one_line(ending(said, 400), 400)})"
    raise ServerFault(link.name, cause)


async def _connect(stack: AsyncExitStack, link: Link, watch: Watch) -> Client:
    """The older greeting goes first, as the newer one crashes servers built on early SDKs."""

    def client(mode: str) -> Client:
        transport = (http_transport if link.connection.url else stdio_transport)(link, watch)
        hq = types.Implementation(name="HQ", version="1")
        return Client(transport, mode=mode, client_info=hq, cache=None, validate_tool_results=False)

    try:
        return await stack.enter_async_context(client("legacy"))
    except Exception as failure:
        if not isinstance(_innermost(failure), MCPError):
            raise
    return await stack.enter_async_context(client("auto"))


def _innermost(failure: Exception) -> Exception:
    return _innermost(failure.exceptions[0]) if isinstance(failure, ExceptionGroup) else failure


def _cause(failure: BaseException, watch: Watch) -> str:
    if isinstance(failure, OAuthError):
        return f"its sign-in failed ({failure})"
    if watch.status in (401, 403):
        return f"it refused HQ's key with HTTP {watch.status}"
    if watch.status >= 400:
        hint = ", so check that this is its streamable HTTP address" * (watch.status in (404, 405))
        return f"it answered HTTP {watch.status}{hint}"
    if isinstance(failure, ValidationError):
        first = failure.errors()[0]
        return f"its reply was broken at {'.'.join(map(str, first['loc']))} ({first['msg']})"
    if isinstance(failure, httpx2.RequestError):
        return f"the connection failed ({str(failure) or type(failure).__name__})"
    return f"its reply was unusable ({str(failure) or type(failure).__name__})"
