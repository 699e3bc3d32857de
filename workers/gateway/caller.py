"""Who waits for a reply. It may have hung up, and then writing to it does nothing."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from aiohttp import web
from pydantic_core import to_json


class Caller:
    def __init__(self, request: web.Request, moved: Callable[[int], None]) -> None:
        self._request, self._moved = request, moved
        self.headers: Mapping[str, str] = request.headers
        self.response = web.StreamResponse()
        self.is_gone = False

    async def begin(self, status: int, content_type: str) -> None:
        if not self.is_gone:
            self.response.set_status(status)
            self.response.content_type = content_type
            with suppress(ConnectionError):
                await self.response.prepare(self._request)

    async def write(self, chunk: bytes) -> None:
        self._moved(len(chunk))
        if not self.is_gone:
            with suppress(ConnectionError):
                await self.response.write(chunk)

    async def answer(self, status: int, body: bytes) -> None:
        if not self.response.prepared:
            await self.begin(status, "application/json")
            await self.write(body)

    async def refuse(self, status: int, why: str) -> None:
        error = {"type": "invalid_request_error", "message": why}
        await self.answer(status, to_json({"type": "error", "error": error}))

    def cut(self) -> None:
        self.is_gone = True
        if self._request.transport:
            self._request.transport.close()
