"""What Hermes talks to: the Bot API, and a chat-completions model that answers at once."""

import json
import threading
import time
from dataclasses import dataclass

from flask import Flask, Response, request
from werkzeug.serving import make_server

from hq_admin.demo.scripted_model import QuietHandler
from tests.standins.telegram import Telegram

MODEL = "scripted"
REQUEST = "have the worker do the sum"
SUMMARY = "The sum is done"
# By the words that open a turn: the tools that the model calls, one a request.
SCRIPTS = {
    REQUEST: [("kanban_create", {"title": "Sum", "assignee": "worker", "body": "Add 19 to 23."})],
    "work kanban task": [
        ("terminal", {"command": "echo sum=$((19 + 23))"}),
        ("kanban_complete", {"summary": SUMMARY}),
    ],
}
RESULT = "sum=42"


class Chat(Telegram):
    def _answer(self, method, fields):
        if method == "getWebhookInfo":
            return {"url": "", "has_custom_certificate": False, "pending_update_count": 0}
        return super()._answer(method, fields)


@dataclass
class Asked:
    at: float
    size: int
    last_message: str


class Completions:
    def __init__(self):
        self.asked = []
        app = Flask(__name__)
        app.post("/v1/chat/completions")(self._reply)
        app.get("/v1/models")(lambda: {"data": [{"id": MODEL}]})
        self._server = make_server("127.0.0.1", 0, app, True, request_handler=QuietHandler)
        self.url = f"http://127.0.0.1:{self._server.port}/v1"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _reply(self):
        at, body, size = time.monotonic(), request.get_json(), len(request.data)
        self.asked.append(Asked(at, size, str(body["messages"][-1]["content"])))
        turn, reason = {"role": "assistant", "content": "Noted."}, "stop"
        if body.get("tools") and (step := _next_step(body["messages"])):
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            call = {"index": 0, "id": f"call_{at}", "type": "function", "function": function}
            turn, reason = turn | {"content": None, "tool_calls": [call]}, "tool_calls"
        choice = {"index": 0, "finish_reason": reason}
        usage = {"prompt_tokens": size // 4, "completion_tokens": 40}
        reply = {"id": f"reply_{at}", "created": int(time.time()), "model": MODEL, "usage": usage}
        if not body.get("stream"):
            return reply | {"choices": [choice | {"message": turn}]}
        chunk = json.dumps(reply | {"choices": [choice | {"delta": turn}]})
        return Response(f"data: {chunk}\n\ndata: [DONE]\n\n", mimetype="text/event-stream")


def _next_step(messages):
    opened = max(n for n, message in enumerate(messages) if message["role"] == "user")
    opening = str(messages[opened]["content"])
    script = next((steps for words, steps in SCRIPTS.items() if words in opening), [])
    taken = sum(message["role"] == "tool" for message in messages[opened:])
    return script[taken] if taken < len(script) else None
