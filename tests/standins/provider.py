"""The scripted model as a strict provider of any kind, which keeps its own cache and its own bill.

It refuses what the vendor would refuse, and fails as its `turns` tell it to.
"""

import hashlib
import importlib
import itertools
import json
import socket
import threading
import time
from dataclasses import dataclass, replace
from decimal import Decimal

from flask import Response, request

from hq_core.records.budgets.prices import set_price
from tests.standins.model import KEY, ModelApi
from tests.standins.vendors import common
from tests.standins.vendors.common import Failure, Reply, Tokens
from tests.standins.vendors.shapes import Invalid, require

KINDS = ("messages", "chat", "responses", "gemini")
# Dollars for a million tokens.
RATES = {
    "input": Decimal(2),
    "output": Decimal(10),
    "cache_read": Decimal("0.1"),
    "cache_write": Decimal("2.5"),
}
PICTURE_TOKENS = 1500


@dataclass
class Turn:
    """How one request is answered. The script moves on only when the reply is its own."""

    output: int = 100
    tokens: Tokens | None = None  # in place of one for every four bytes of text
    says: list | None = None  # calls and texts, in place of the script's
    thinks: bool = False  # as it does before calls in any case
    stop: str | None = None  # max_tokens or refusal
    failure: str | Failure | None = None  # by its name in the vendor's FAILURES
    response: tuple | None = None  # any other: a body, a status and headers
    in_stream: bool = False  # the failure comes after a 200
    cut_after: int | None = None  # this many events, counted from the end if negative
    cut_cleanly: bool = False  # as by a proxy, which ends its own reply in good order
    hold: threading.Event | None = None  # the stream stands still after its first event
    seconds: float = 0


class Provider(ModelApi):
    def __init__(self, kind, key=KEY, name="lab"):
        self.kind, self.name = kind, name
        self.vendor = importlib.import_module(f"tests.standins.vendors.{kind}")
        self.model = f"{self.vendor.MODEL}@{name}"
        self.turns, self.usual = [], lambda request: Turn()
        self.requests, self.bodies, self.headers, self.usages = [], [], [], []
        self.violations, self.billed, self.knocks = [], Decimal(0), 0
        self.arrived, self.answered = [], []
        self._cached, self._thoughts, self._numbers = set(), {}, itertools.count()
        self._books, self.bytes_a_token = threading.Lock(), 4
        super().__init__(key)

    @property
    def env(self):
        """The settings that put the whole team on this provider."""
        prefix = f"HQ_PROVIDER_{self.name.upper()}"
        own = {f"{prefix}_API": self.url, f"{prefix}_KEY": self.key, f"{prefix}_KIND": self.kind}
        return own | {"HQ_PRODUCER_MODEL": self.model, "HQ_ROLE_MODEL": self.model}

    def settings_for(self, settings, db):
        """The same for a `scene` or a `crew`, with the model's price."""
        settings.home.mkdir(exist_ok=True)
        (settings.home / "hq.env").write_text("".join(f"{k}={v}\n" for k, v in self.env.items()))
        with db.write() as tx:
            set_price(tx, self.model, *RATES.values())
        return settings.model_copy(update={"producer_model": self.model, "role_model": self.model})

    def refusal(self):
        """Runs before every route, and so answers each request itself."""
        request.get_data()
        self.arrived.append(time.perf_counter())
        self.headers.append(dict(request.headers))
        if request.method == "HEAD":
            self.knocks += 1
            return "", 404
        shown = request.headers.get(self.vendor.KEY_HEADER, "").removeprefix("Bearer ")
        try:
            require(request.path == self.vendor.PATH, f"There is no {request.path}.")
            asked = self.vendor.read(request.get_json())
            self._check_order(asked.messages)
        except Invalid as invalid:
            self.violations.append(str(invalid))
            return self._fail(replace(self.vendor.FAILURES["invalid"], message=str(invalid)))
        with self._books:
            turn = self.turns.pop(0) if self.turns else self.usual(asked)
            self.bodies.append(request.get_json())
            self.requests.append(asked)
        return self._answer(asked, turn if shown == self.key else Turn(failure="bad_key"))

    def _answer(self, asked, turn):
        if turn.response:
            return turn.response
        failure = turn.failure
        failure = self.vendor.FAILURES[failure] if isinstance(failure, str) else failure
        if failure and failure.status != 200 and not turn.in_stream:
            time.sleep(turn.seconds)
            return self._fail(failure)
        output = min(turn.output, asked.max_tokens or turn.output)
        tokens = replace(turn.tokens or self._count(asked), output=output)
        if failure:
            reply = Reply(asked.model, [], tokens, "end")
            lines, tokens = self.vendor.failed_lines(reply, failure)
        else:
            blocks = self._blocks(asked, turn)
            stop = turn.stop or ("calls" if blocks and blocks[-1]["type"] == "tool_use" else "end")
            lines = self.vendor.lines(Reply(asked.model, blocks, tokens, stop, asked.wants_usage))
        with self._books:
            self.usages.append(tokens)
            self.billed += sum(getattr(tokens, name) * usd for name, usd in RATES.items()) / 10**6
        self.answered.append(time.perf_counter())
        connection = request.environ["werkzeug.socket"]
        return Response(_stream(lines, turn, connection), mimetype="text/event-stream")

    def _fail(self, failure):
        failure = replace(failure, message=failure.message.replace("{key}", self.key))
        return self.vendor.error_body(failure), failure.status, failure.headers

    def _blocks(self, asked, turn):
        says = turn.says
        if says is None and turn.cut_after is not None:
            says = ["This reply is lost."]
        if says is None:
            shaped = {"model": asked.model, "system": [common.text(asked.system)]}
            shaped |= {"tools": asked.tools, "messages": asked.messages}
            blocks = self._next_turn(shaped, len(request.data))
        else:
            blocks = [
                common.text(each)
                if isinstance(each, str)
                else common.call(f"call_{next(self._numbers)}", each.tool, each.arguments)
                for each in says
            ]
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if not calls:
            return [common.thinking("Let me think.", "signed")] * turn.thinks + blocks
        signature = hashlib.sha256(calls[0].encode()).hexdigest()
        self._thoughts[calls[0]] = common.thinking(f"I think of {signature[:6]}.", signature)
        return [self._thoughts[calls[0]], *blocks]

    def _check_order(self, messages):
        require(messages[0]["role"] == messages[-1]["role"] == "user", "The user begins and ends.")
        waiting = []
        for message in messages:
            blocks = message["content"]
            answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            require(sorted(answered) == sorted(waiting), f"{waiting} got the results {answered}.")
            first = blocks[: len(answered)]
            require(all(b["type"] == "tool_result" for b in first), "The results must come first.")
            waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
            for thought in filter(None, map(self._thoughts.get, waiting)):
                # A Chat service signs nothing, and Gemini wants only the signature.
                part = "thinking" if self.kind == "chat" else "signature"
                came_back = [block[part] for block in blocks if block["type"] == "thinking"]
                require(thought[part] in came_back, f"The {part} of {waiting} must come back.")

    def _count(self, asked):
        """The longest start that an earlier request has cached is read from the cache."""
        digest, starts, sizes = hashlib.sha256(), [None], [0]
        for piece in asked.pieces:
            digest.update(json.dumps(piece, sort_keys=True).encode())
            starts.append(digest.digest())
            sizes.append(sizes[-1] + int(_bytes_of(piece) / self.bytes_a_token))
        ends = [len(asked.pieces)] if asked.breakpoints is None else asked.breakpoints
        last = max(ends, default=0)
        with self._books:
            hits = [sizes[n] for n in range(last + 1) if starts[n] in self._cached]
            self._cached |= set(
                starts[1:] if asked.breakpoints is None else (starts[n] for n in ends)
            )
        read = max(hits, default=0)
        written = sizes[last] - read if asked.breakpoints else 0
        return Tokens(sizes[-1] - read - written, read, written)


def _bytes_of(value):
    if isinstance(value, dict):
        return sum(map(_bytes_of, value.values()))
    if isinstance(value, list):
        return sum(map(_bytes_of, value))
    is_picture = str(value).startswith(("data:image/", "iVBORw0KGgo", "/9j/", "_9j_"))
    return 4 * PICTURE_TOKENS if is_picture else len(str(value or "").encode())


def _stream(lines, turn, connection):
    for number, line in enumerate(lines[: turn.cut_after]):
        yield line
        if number == 0:
            turn.hold.wait(120) if turn.hold else time.sleep(turn.seconds)
    if turn.cut_after is not None and not turn.cut_cleanly:
        connection.shutdown(socket.SHUT_RDWR)
