"""One connection to a server, through the SDK. Whatever goes wrong becomes one `ServerFault`."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, aclosing
from typing import Any, TypeVar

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
GOODBYE_SECONDS = 2

# The SDK logs what a server sent, which may hold a secret.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class Session:
    """It connects at the first request, and serves one at a time until a fault or `aclose`."""

    def __init__(self, link: Link, seconds: int = 0) -> None:
        self.link, self._seconds = link, seconds or link.connection.seconds
        self._watch = Watch()
        self._steps = asyncio.Queue[Callable[[Client], Awaitable[None]] | None]()
        # The SDK's connection must be opened and closed by one task.
        self._serving = asyncio.create_task(self._serve())

    async def tools(self) -> list[ToolDefinition]:
        async def list_all(client: Client) -> list[ToolDefinition]:
            listed, cursor = list[types.Tool](), None
            while True:
                page = await client.list_tools(cursor=cursor)
                listed += page.tools
                if len(listed) > MCP_TOOLS:
                    raise ServerFault(self.link.name, f"it listed over {MCP_TOOLS:,} tools")
                if not (cursor := page.next_cursor):
                    break
            found = (definition_from(tool, self.link) for tool in listed)
            return list({each.name: each for each in found}.values())

        return await self._request(list_all)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Answer:
        async def call_once(client: Client) -> Answer:
            try:
                return answer_from(await client.call_tool(tool, arguments), self.link)
            except MCPError as error:
                if isinstance(error, ConnectionClosedError) or self._watch.status >= 400:
                    raise
                return Answer(self.link.blanked(error.message), failed=True)

        return await self._request(call_once)

    async def aclose(self) -> None:
        self._watch.allow(GOODBYE_SECONDS)
        self._steps.put_nowait(None)
        await asyncio.wait([self._serving])

    async def _request(self, work: Callable[[Client], Awaitable[T]]) -> T:
        answer = asyncio.Future[T]()

        async def step(client: Client) -> None:
            answer.set_result(await work(client))
            if self._steps.empty():  # After a cancelled request, the deadline is the next one's.
                self._watch.scope.deadline = math.inf

        if not self._serving.done():
            self._watch.allow(self._seconds)
            self._steps.put_nowait(step)
        either: list[asyncio.Future[Any]] = [answer, self._serving]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise self._fault(self._serving.result())
        return answer.result()

    async def _serve(self) -> Exception | None:
        try:
            with self._watch.scope:
                async with AsyncExitStack() as stack:
                    client = await _connect(stack, self.link, self._watch)
                    while step := await self._steps.get():
                        await step(client)
        except Exception as raised:
            return _innermost(raised)
        return None

    def _fault(self, failure: Exception | None) -> HQError:
        link, watch = self.link, self._watch
        if isinstance(failure, HQError):
            return failure
        has_key = "authorization" in map(str.lower, link.connection.headers)
        if isinstance(failure, AuthorizationRequiredError) or (watch.status == 401 and not has_key):
            return SignInNeeded(link.name)
        late = f"it took over {self._seconds} s"
        cause = watch.fault or (_cause(failure, watch) if failure else late)
        cause = one_line(link.blanked(cause), 400).rstrip(".")
        if said := " ".join(link.blanked(watch.last_words.decode(errors="replace")).split()):
            cause += f" (its last words: {one_line(ending(said, 400), 400)})"
        return ServerFault(link.name, cause)


async def list_tools(link: Link, seconds: int = 0) -> list[ToolDefinition]:
    async with aclosing(Session(link, seconds)) as session:
        return await session.tools()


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
