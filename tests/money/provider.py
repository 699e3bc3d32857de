"""A provider that keeps its own bill, by its own arithmetic, and fails as it is told to."""

import asyncio
import json
import time
from dataclasses import dataclass, field
from decimal import Decimal

from aiohttp import web

KEY = "provider-key"
MODEL = "claude-sonnet-5-5"
# Dollars for a million tokens of MODEL.
RATES = {
    "input_tokens": Decimal(2),
    "cache_read_input_tokens": Decimal("0.1"),
    "cache_creation_input_tokens": Decimal("2.5"),
    "output_tokens": Decimal(10),
}


@dataclass
class Turn:
    """How the next request is answered."""

    output: int = 100
    usage: dict | None = None  # in place of one input token for every four bytes
    status: int = 200
    error: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None  # this many events; none at all drops it before the status
    hold: asyncio.Event | None = None  # the stream stands still after its first event
    seconds: float = 0


def failure(status, kind="api_error", message="no", **headers):
    return Turn(status=status, error={"type": kind, "message": message}, headers=headers)


class Provider:
    def __init__(self):
        self.turns = []
        self.usual = lambda body: Turn()
        self.requests, self.headers, self.times = [], [], []
        self.counts = 0
        self.can_count = True
        self.billed = Decimal(0)

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/messages", self._reply)
        app.router.add_post("/v1/messages/count_tokens", self._count)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _count(self, request):
        self.counts += 1
        tokens = len(await request.read()) // 4
        return web.json_response({"input_tokens": tokens}, status=200 if self.can_count else 404)

    async def _reply(self, request):
        raw = await request.read()
        body = json.loads(raw)
        self.requests.append(body)
        self.headers.append(request.headers)
        self.times.append(time.monotonic())
        turn = self.turns.pop(0) if self.turns else self.usual(body)
        if turn.status != 200:
            error = {"type": "error", "error": turn.error}
            headers = {name.replace("_", "-"): str(value) for name, value in turn.headers.items()}
            await asyncio.sleep(turn.seconds)
            return web.json_response(error, status=turn.status, headers=headers)
        usage = turn.usage or {"input_tokens": len(raw) // 4}
        usage = usage | {"output_tokens": min(turn.output, body["max_tokens"])}
        self.billed += sum(usage.get(name, 0) * rate for name, rate in RATES.items()) / 10**6
        if not body.get("stream"):
            return web.json_response({"type": "message", "content": [], "usage": usage})
        return await self._stream(request, turn, usage)

    async def _stream(self, request, turn, usage):
        events = [
            {"type": "message_start", "message": {"usage": usage | {"output_tokens": 1}}},
            {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "hello"}},
            {"type": "message_delta", "usage": {"output_tokens": usage["output_tokens"]}},
            {"type": "message_stop"},
        ]
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        for number, event in enumerate(events):
            if number == turn.cut_after:
                request.transport.close()
                break
            await response.prepare(request)
            await response.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            if number == 0:
                await (turn.hold.wait() if turn.hold else asyncio.sleep(turn.seconds))
        return response
