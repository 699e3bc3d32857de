"""Real jobs and sandboxes, with a model that is messy, and a provider that forgives nothing."""

import base64
import io
from itertools import pairwise

from PIL import Image

from tests.roles.shelf import role_of
from tests.standins.model import FIX, Call, bash, hq
from tests.standins.provider import Turn


def read(path):
    return Call("Read", {"file_path": path})


def pictures_in(blocks):
    for block in blocks:
        if block["type"] == "image":
            yield Image.open(io.BytesIO(base64.b64decode(block["source"]["data"])))
        elif isinstance(block.get("content"), list):
            yield from pictures_in(block["content"])


def test_a_messy_model_gets_to_the_merge_line_at_its_exact_cost(crew, provider):
    Image.new("RGB", (40, 30), "red").save(picture := io.BytesIO(), "PNG")
    draw = f"echo {base64.b64encode(picture.getvalue()).decode()} | base64 -d > /tmp/red.png"
    heard = {}

    def coder(talk):
        yield bash(draw)
        heard["parallel"] = yield [read("/tmp/red.png"), read("pay.conf"), bash("echo third")]
        heard["pictures"] = list(pictures_in(talk.requests[-1]["messages"][-1]["content"]))
        heard["broken"] = yield Call("Bash", '{"command": "touch broken" "')
        cut = Call("Bash", '{"command": "touch cut')
        provider.turns = [
            Turn(says=[bash("touch whole"), "And now", cut], stop="max_tokens"),
            Turn(says=[cut], stop="max_tokens"),
        ]
        heard["cut"] = yield bash("true")
        heard["files"] = yield bash("ls; rm whole")
        yield bash(FIX)
        yield hq("submit", task=talk.task, summary="Cards work.")

    provider.role = coder
    crew.say()
    crew.await_button()
    crew.await_rest()

    assert "card = declined" in heard["parallel"]
    assert "third" in heard["parallel"]
    assert [(each.size, each.getpixel((0, 0))) for each in heard["pictures"]] == [
        ((40, 30), (255, 0, 0))
    ]
    assert "valid JSON" in heard["broken"]
    assert "greatest length" in heard["cut"]
    assert heard["files"].split() == ["pay.conf", "whole"]
    (run,) = crew.runs("coder")
    assert run.usd + sum(tact.usd for tact in crew.runs("producer")) == provider.billed

    # Each request begins with the whole of the one before, so only what is new is not cached.
    _, *own, _ = zip(provider.requests, provider.usages, strict=True)
    for (before, used_before), (after, used) in pairwise(own):
        assert after.pieces[: len(before.pieces)] == before.pieces
        assert used.cache_read == used_before.context
    assert provider.usages[-1].cache_read, "the second tact shares no start with the first"


def test_the_notice_comes_in_time_when_each_turn_adds_45_000_tokens(crew, provider):
    found = []

    def coder(talk):
        if talk is not provider.incarnations[0]:
            found.append(talk.opening)
            yield bash(FIX)
            yield hq("submit", task=talk.task, summary="Cards work.")
        yield bash("for n in $(seq 40); do yes $n$(seq -s, 100 160) | head -180 > /tmp/$n; done")
        for first in range(1, 40, 4):
            if "budget is ending" in (yield [read(f"/tmp/{first + n}") for n in range(4)]):
                yield hq("comment", task=talk.task, text=f"I have read up to {first + 3}.")

    provider.role, provider.bytes_a_token = coder, 3.3
    crew.specify()
    crew.await_button()

    contexts = [used.context for used in provider.usages]
    assert max(after - before for before, after in pairwise(contexts)) >= 45_000
    assert max(contexts) <= role_of(crew).context_tokens
    assert provider.incarnations[0].heard.count("budget is ending") == 1
    assert "I have read up to" in found[0]
    assert [(run.state, run.reason) for run in crew.runs("coder")] == [
        ("exhausted", "its context is full"),
        ("submitted", ""),
    ]
    assert "failed" not in crew.history("T1")
