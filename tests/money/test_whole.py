"""The real `hq up` and the real agent CLI."""

import json
import subprocess
import threading
from contextlib import closing

from flask import Response, request

from tests.host.admin import HQ
from tests.standins.model import FIX, ModelApi, bash, hq


class Watched(ModelApi):
    """Remembers every key that it is shown, and can cut a stream short."""

    def __init__(self, key):
        self.keys, self.cuts = set(), 0
        super().__init__(key)

    def refusal(self):
        shown = (request.headers.get(name, "") for name in ("x-api-key", "authorization"))
        self.keys |= {key.removeprefix("Bearer ") for key in shown}
        return super().refusal()

    def reply(self):
        if not self.cuts:
            return super().reply()
        self.cuts -= 1
        usage = {"input_tokens": 10, "output_tokens": 1}
        message = {"id": "cut", "role": "assistant", "content": [], "usage": usage}
        events = [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": TEXT},
            {"type": "content_block_stop", "index": 0},
        ]
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return Response(stream, mimetype="text/event-stream")


TEXT = {"type": "text", "text": "Let me"}


def start_of(talk):
    """What the provider caches across conversations, in the order and form that it was sent."""
    first = talk.requests[0]
    return json.dumps(
        [first.get(part) for part in ("tools", "system", "thinking", "output_config")]
    )


def test_a_handoff_across_two_providers_with_a_stable_start(world):
    watching, found = threading.Event(), []

    def coder(talk):
        if talk is router.incarnations[0]:
            yield bash("echo half-done > draft.txt")
            watching.wait(60)
            while "budget is ending" not in talk.heard:
                yield bash("seq 100000 102000")
            yield hq("comment", task=talk.task, text="The draft is in draft.txt.")
            found.append("a turn after the handoff")
        else:
            found.append((yield bash("cat draft.txt")))
            yield bash(FIX)
            yield hq("submit", task=talk.task, summary="Done.")

    with closing(Watched("main-key")) as main, closing(Watched("router-key")) as router:
        router.role = coder
        world.env |= {
            "HQ_MODEL_API": main.url,
            "HQ_MODEL_KEY": "main-key",
            "HQ_PROVIDER_OPENROUTER_API": router.url,
            "HQ_PROVIDER_OPENROUTER_KEY": "router-key",
            "HQ_ROLE_MODEL": "anthropic/claude-sonnet-5.5@openrouter",
        }
        world.open_shop()
        world.hq("role", "set", "coder", "--context-tokens", "30000")
        world.chat.say("cards fail")
        world.wait(lambda: router.incarnations)
        follow = [HQ, "transcript", "coder-1", "--follow"]
        with subprocess.Popen(follow, env=world.env, stdout=subprocess.PIPE, text=True) as live:
            live.stdout.readline()
            watching.set()
            followed = live.stdout.read()
        world.await_button()

    assert "$30.00 a day" in world.log.read_text()
    assert (main.keys, router.keys) == ({"main-key"}, {"router-key"})
    assert main.incarnations == router.tacts == []
    first, second = router.incarnations
    assert first.requests[0]["model"] == "anthropic/claude-sonnet-5.5"
    assert first.heard.count("budget is ending") == 1
    assert "The draft is in draft.txt." in second.opening
    assert [text.split()[0] for text in found] == ["half-done"]
    assert "command: seq 100000 102000" in followed
    assert "exhausted (its context is full)" in followed

    assert start_of(first) == start_of(second)
    assert len(main.tacts) > 1
    assert len({start_of(tact) for tact in main.tacts}) == 1
    for talk in (first, *main.tacts):
        assert "cache_control" in talk.requests[0]["system"][-1]

    world.chat.say("/costs")
    picture = world.wait(lambda: next((s for s in world.chat.sent if s.content), None))
    assert picture.content.startswith(b"\x89PNG")
    world.wait(lambda: any("Orchestration tax: " in sent.text for sent in world.chat.sent))


def test_cut_streams_cost_a_real_agent_no_retry(world):
    with closing(Watched("router-key")) as router:
        router.cuts = 3
        world.env |= {
            "HQ_PROVIDER_LAB_API": router.url,
            "HQ_PROVIDER_LAB_KEY": "router-key",
            "HQ_ROLE_MODEL": "claude-sonnet-5-5@lab",
        }
        world.open_shop()
        world.chat.say("cards fail")
        world.await_button()
    assert "failed" not in world.history()
