"""The real `hq up`, with two providers."""

import json
import subprocess
import threading
from contextlib import closing

from tests.host.admin import HQ
from tests.standins.model import FIX, bash, hq
from tests.standins.provider import Provider, Turn


def keys_shown_to(provider):
    return {
        value.removeprefix("Bearer ")
        for headers in provider.headers
        for name, value in headers.items()
        if name.lower() in ("x-api-key", "authorization")
    }


def starts_of(provider):
    """What the provider caches across conversations, in the order and form that it was sent."""
    parts = ("tools", "system", "thinking", "output_config")
    return {json.dumps([body.get(part) for part in parts]) for body in provider.bodies}


def test_a_handoff_across_two_providers_with_a_stable_start(world):
    watching, found = threading.Event(), []

    def coder(talk):
        if talk is router.incarnations[0]:
            yield bash("echo half-done > draft.txt")
            watching.wait(60)
            while "budget is ending" not in talk.heard:
                yield bash(f"seq 100000 102000 # {len(talk.requests)}")
            yield hq("comment", task=talk.task, text="The draft is in draft.txt.")
            found.append("a turn after the handoff")
        else:
            found.append((yield bash("cat draft.txt")))
            yield bash(FIX)
            yield hq("submit", task=talk.task, summary="Done.")

    main, router = Provider("messages", "main-key"), Provider("messages", "router-key")
    with closing(main), closing(router):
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
    assert (keys_shown_to(main), keys_shown_to(router)) == ({"main-key"}, {"router-key"})
    assert main.incarnations == router.tacts == []
    first, second = router.incarnations
    assert first.requests[0]["model"] == "anthropic/claude-sonnet-5.5"
    assert first.heard.count("budget is ending") == 1
    assert "The draft is in draft.txt." in second.opening
    assert [text.split()[0] for text in found] == ["half-done"]
    assert "command: seq 100000 102000" in followed
    assert "exhausted (its context is full)" in followed

    assert len(main.tacts) > 1
    assert len(starts_of(main)) == len(starts_of(router)) == 1
    assert all("cache_control" in body["system"][-1] for body in main.bodies + router.bodies)
    assert main.violations == router.violations == []

    world.chat.say("/costs")
    picture = world.wait(lambda: next((s for s in world.chat.sent if s.content), None))
    assert picture.content.startswith(b"\x89PNG")
    world.wait(lambda: any("Orchestration tax: " in sent.text for sent in world.chat.sent))


def test_cut_streams_cost_a_task_no_retry(crew):
    with closing(Provider("messages")) as provider:
        crew.use_settings(provider.settings_for(crew.settings, crew.db))
        provider.turns = [Turn(cut_after=3)] * 2
        crew.specify()
        crew.await_button()
    assert [run.state for run in crew.runs("coder")] == ["interrupted", "submitted"]
    assert "failed" not in crew.history("T1")
