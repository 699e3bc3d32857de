"""A Messages API on loopback that plays scripts, for the demo, the tests and the benchmarks.

A script is a generator function of a `Conversation`. It yields a `Call`, or a list of them for
one turn, and is sent what the agent heard next. When it returns, the model ends its turn.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, Response, request
from werkzeug.serving import WSGIRequestHandler, make_server

KEY = "scripted-model-key"
Json = dict[str, Any]


@dataclass
class Call:
    tool: str
    arguments: Json


def hq(tool: str, /, **arguments: object) -> Call:
    return Call(tool, arguments)


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(text_of(part.get("text") or part.get("content") or "") for part in content)


@dataclass
class Conversation:
    is_producer: bool
    requests: list[Json] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    steps: "Steps | None" = None

    @property
    def opening(self) -> str:
        return text_of(self.requests[0]["messages"][0]["content"])

    @property
    def heard(self) -> str:
        messages = self.requests[-1]["messages"]
        return "\n".join(text_of(m["content"]) for m in messages if m["role"] != "assistant")

    @property
    def items(self) -> list[tuple[str, str]]:
        """The id and the state of each task that the first message puts before the agent."""
        return re.findall(r'<task id="(T\d+)" state="(\w+)"', self.opening)

    @property
    def task(self) -> str:
        return str(re.findall(r'<task id="(T\d+)"', self.heard)[-1])


Steps = Generator[Call | list[Call], str, None]
Script = Callable[[Conversation], Steps]


class QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, *_: object) -> None:
        pass


class ScriptedModel:
    def __init__(self, producer: Script, role: Script, key: str = KEY) -> None:
        self.producer, self.role, self.key = producer, role, key
        self.conversations: list[Conversation] = []
        self._lock = threading.Lock()
        app = Flask(__name__)
        app.before_request(self.refusal)
        app.post("/v1/messages")(self.reply)
        # The first run and the doctor try a key by counting tokens.
        app.post("/v1/messages/count_tokens")(lambda: {"input_tokens": len(request.data) // 4})
        self._server = make_server("127.0.0.1", 0, app, True, request_handler=QuietHandler)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def refusal(self) -> tuple[Json, int] | tuple[Json, int, Json] | None:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.key in (request.headers.get("x-api-key"), bearer):
            return None
        return {"type": "error", "error": {"type": "authentication_error", "message": "no"}}, 401

    def reply(self) -> Response:
        body: Json = request.get_json()
        blocks = self._next_turn(body, len(request.data))
        usage = {"input_tokens": len(request.data) // 4, "output_tokens": 40}
        events = _events(body["model"], blocks, usage)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return Response(stream, mimetype="text/event-stream")

    def _next_turn(self, body: Json, size: int) -> list[Json]:
        # The API keeps no state, so each reply carries the number of its conversation.
        own = json.dumps([m for m in body["messages"] if m["role"] == "assistant"])
        with self._lock:
            if found := re.search(r"script_(\d+)_", own):
                number = int(found[1])
            else:
                number = len(self.conversations)
                tools = [tool["name"] for tool in body.get("tools", [])]
                self.conversations.append(Conversation("specify" in tools))
            talk = self.conversations[number]
            talk.requests.append(body)
            talk.sizes.append(size)
            talk.times.append(time.monotonic())
        mark = f"script_{number}_{len(talk.requests)}"
        try:
            if talk.steps is None:
                talk.steps = (self.producer if talk.is_producer else self.role)(talk)
                turn = next(talk.steps)
            else:
                turn = talk.steps.send(_since_last_turn(body["messages"]))
        except StopIteration:
            return [{"type": "text", "text": f"That is all. ({mark})"}]
        return [
            {"type": "tool_use", "id": f"{mark}_{n}", "name": call.tool, "input": call.arguments}
            for n, call in enumerate(turn if isinstance(turn, list) else [turn])
        ]


def _since_last_turn(messages: list[Json]) -> str:
    last = max(n for n, message in enumerate(messages) if message["role"] == "assistant")
    return "\n".join(text_of(message["content"]) for message in messages[last + 1 :])


def _events(model: str, blocks: list[Json], usage: Json) -> Iterator[Json]:
    message = {"id": f"msg_{time.monotonic_ns()}", "type": "message", "role": "assistant"}
    started = message | {"model": model, "content": [], "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": started}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if blocks[0]["type"] == "text" else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}
