"""A Telegram and a model that can fail, hang, or act and lose the reply."""

import asyncio
import time
from collections import deque

from aiohttp import web
from flask import Response

from tests.standins.model import ModelApi
from tests.standins.telegram import Telegram

HANG_SECONDS = 4


class FaultyTelegram(Telegram):
    def __init__(self):
        self.faults = deque()
        super().__init__()

    async def _serve(self, request):
        fault = self.faults.popleft() if self.faults else None
        if fault == "fail":
            body = {"ok": False, "error_code": 502, "description": "Bad Gateway"}
            return web.json_response(body, status=502)
        if fault == "hang":
            await asyncio.sleep(HANG_SECONDS)
        response = await super()._serve(request)
        if fault == "lose" and request.transport:
            request.transport.abort()
        return response


class FaultyModel(ModelApi):
    def __init__(self):
        self.faults = deque()
        super().__init__()

    def reply(self):
        fault = self.faults.popleft() if self.faults else None
        if fault == "fail":
            return {"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}, 529
        if fault == "hang":
            time.sleep(HANG_SECONDS)
        response = super().reply()
        if fault == "lose":
            return Response(response.data[: len(response.data) // 2], mimetype="text/event-stream")
        return response
