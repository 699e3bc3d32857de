"""A Telegram, a model and a GitHub that can fail, hang, or act and lose the reply."""

import asyncio
import socket
import threading
import time
from collections import Counter
from datetime import datetime

from aiohttp import web
from flask import Response, request
from genai_prices import Usage, calc_price

from tests.standins.github import GitHub
from tests.standins.model import ModelApi
from tests.standins.telegram import Telegram

HANG_SECONDS = 4
# Long replies, so that what is billed comes near to what HQ reserves.
REPLY_TOKENS = 4000


class Upsets:
    """Faults that wait for a request to hit."""

    def __init__(self):
        self.waiting, self.lock = {}, threading.Lock()

    def add(self, how, on_hit):
        with self.lock:
            return self.waiting.setdefault(how, on_hit) is on_hit

    def take(self, *, acts):
        """A reply is worth losing only if the request has an effect."""
        with self.lock:
            if how := next((how for how in self.waiting if acts or how != "lose"), None):
                self.waiting.pop(how)()
            return how


class FaultyTelegram(Telegram):
    def __init__(self):
        self.upsets, self.unconfirmed_sends = Upsets(), set()
        super().__init__()

    async def _serve(self, request):
        method = request.match_info["method"]
        fault = self.upsets.take(acts=method.startswith(("send", "edit", "getUpdates")))
        if fault == "fail":
            body = {"ok": False, "error_code": 502, "description": "Bad Gateway"}
            return web.json_response(body, status=502)
        if fault == "hang":
            await asyncio.sleep(HANG_SECONDS)
        response = await super()._serve(request)
        if fault == "lose" and request.transport:
            if method.startswith("send"):
                self.unconfirmed_sends.add(self.sent[-1].id)
            request.transport.abort()
        return response


class FaultyModel(ModelApi):
    def __init__(self):
        self.upsets, self.bills = Upsets(), []  # when, the day, and dollars
        super().__init__()

    def reply(self):
        fault = self.upsets.take(acts=True)
        if fault == "fail":
            return {"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}, 529
        if fault == "hang":
            time.sleep(HANG_SECONDS)
        stream = super().reply().data
        stream = stream.replace(b'"output_tokens": 40}', b'"output_tokens": %d}' % REPLY_TOKENS)
        usage = Usage(input_tokens=len(request.data) // 4, output_tokens=REPLY_TOKENS)
        usd = calc_price(usage, request.json["model"]).total_price
        self.bills.append((time.monotonic(), datetime.now().astimezone().date(), usd))
        sent = stream[: len(stream) // 2] if fault == "lose" else stream
        return Response(sent, mimetype="text/event-stream")


class FaultyGitHub(GitHub):
    """Its CI passes every commit at once, and a colleague remarks on each pull request."""

    def __init__(self, folder):
        self.upsets, self.merges = Upsets(), Counter()
        self.people, self._one_at_a_time = None, threading.Lock()
        super().__init__(folder)

    def _api(self, path):
        return self._upset(self._answer_among_people, path, acts=request.method != "GET")

    def _git(self, path):
        return self._upset(super()._git, path, acts=path.endswith("/git-receive-pack"))

    def _answer_among_people(self, path):
        with self._one_at_a_time:
            response = super()._api(path)
            if path.endswith("/merge") and response.status_code == 200:
                self.merges[int(path.split("/")[-2])] += 1
            for pull in self.people.pulls():
                self.people.report(pull["sha"], "success")
                if not self.people.there.comments[pull["number"]]:
                    self.people.comment(pull["number"], "colleague", "Looks fine to me.")
        return response

    def _upset(self, answer, path, *, acts):
        fault = self.upsets.take(acts=acts)
        if fault == "fail":
            return {"message": "Bad Gateway"}, 502
        # Read first: a request whose sender has died can still be acted on, but half of one cannot.
        request.get_data()
        if fault == "hang":
            time.sleep(HANG_SECONDS)
        response = answer(path)
        if fault == "lose":
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return response
