"""A server at an address, over streamable HTTP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from mcp.client._transport import TransportStreams
from mcp.client.streamable_http import streamable_http_client

from workers.mcp.link import Link
from workers.mcp.oauth import auth_for
from workers.mcp.watch import Watch

CONNECT_SECONDS = 15


@asynccontextmanager
async def http_transport(link: Link, watch: Watch) -> AsyncIterator[TransportStreams]:
    async def on_reply(reply: httpx2.Response) -> None:
        if reply.request.method == "POST":
            watch.status = reply.status_code
        # A small compressed reply can be a huge one.
        if reply.headers.get("content-encoding", "identity") != "identity":
            watch.stop("it compressed its reply, though it was asked not to")
        assert isinstance(reply.stream, httpx2.AsyncByteStream)
        reply.stream = _Watched(reply.stream, watch)

    connection = link.connection
    client = httpx2.AsyncClient(
        headers=connection.headers | {"Accept-Encoding": "identity"},
        auth=auth_for(link) if connection.signs_in else None,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        event_hooks={"response": [on_reply]},
    )
    async with (
        client,
        streamable_http_client(connection.url, http_client=client, max_sse_event_size=None) as ends,
    ):
        yield ends


class _Watched(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, watch: Watch) -> None:
        self._stream, self._watch = stream, watch

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            if not self._watch.admits(chunk, b"\ndata:"):
                return
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
