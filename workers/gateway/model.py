"""A run's one way to the model. Its socket is its identity, and the key is added here."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import aiohttp
from aiohttp import web

from hq_core.jobs.endings import Ending
from hq_core.limits import MODEL_REQUEST_BYTES
from hq_core.settings import Settings
from hq_core.storage.database import Database
from hq_core.team.roles import Role
from hq_core.team.tables import Run
from workers.gateway.egress import listening

PASSED_ON = ("anthropic-version", "anthropic-beta", "content-type", "accept")


@cache
def preload() -> ssl.SSLContext:
    """Slow work that the pool does once, before it forks."""
    return ssl.create_default_context()


class ModelGateway:
    def __init__(
        self, db: Database, settings: Settings, run: Run, role: Role, halt: Callable[[Ending], None]
    ) -> None:
        """`halt` ends the run and keeps its work."""
        self._db, self._settings, self._run, self._role, self._halt = db, settings, run, role, halt
        self.requests = 0  # received so far; each marks a new turn
        self.in_flight = 0
        self.bytes_moved = 0

    def take_notice(self) -> str | None:
        """The one notice that the budget is ending, when it is due."""
        return None

    @asynccontextmanager
    async def serving(self, socket: Path) -> AsyncIterator[None]:
        app = web.Application(client_max_size=MODEL_REQUEST_BYTES)
        app.router.add_post("/v1/messages", self._forward)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0)
        await runner.setup()
        connector = aiohttp.TCPConnector(ssl=preload())
        timeout = aiohttp.ClientTimeout(sock_connect=15, sock_read=600)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as self._client:
            await web.SockSite(runner, listening(socket)).start()
            try:
                yield
            finally:
                await asyncio.shield(runner.cleanup())

    async def _forward(self, request: web.Request) -> web.StreamResponse:
        self.requests += 1
        self.in_flight += 1
        headers = {name: request.headers[name] for name in PASSED_ON if name in request.headers}
        headers["x-api-key"] = self._settings.model_key.get_secret_value()
        address = f"{self._settings.model_api}/v1/messages"
        try:
            body = await request.read()
            async with self._client.post(address, data=body, headers=headers) as answer:
                kind = {"content-type": answer.content_type}
                response = web.StreamResponse(status=answer.status, headers=kind)
                await response.prepare(request)
                async for chunk in answer.content.iter_any():
                    self.bytes_moved += len(chunk)
                    await response.write(chunk)
                return response
        finally:
            self.in_flight -= 1
