"""The one notice, the handoff, and the end that follows it."""

from contextlib import closing
from itertools import count

import pytest

from hq_core.records.jobs.endings import Cause
from hq_core.rules.team import incarnations
from tests.host.processes import until
from tests.money.till import set_day
from tests.roles.shelf import change_role
from tests.standins.model import bash, hq
from tests.standins.provider import Provider, Turn


def first_life(crew, coder, output=100, **limits):
    """The first incarnation's conversation and run, once it has ended."""
    with closing(Provider("messages")) as provider:
        crew.use_settings(provider.settings_for(crew.settings, crew.db))
        provider.role, provider.usual = coder, lambda request: Turn(output)
        with crew.db.write() as tx:
            change_role(tx, 1, "coder", limits)
        crew.specify()
        until(lambda: any(run.ended_at for run in crew.runs("coder")))
        return provider.incarnations[0], crew.runs("coder")[0]


def test_it_is_told_once_and_ends_after_its_handoff(crew):
    def coder(talk):
        for step in count():
            note = hq("comment", task=talk.task, text=f"Step {step}.")
            if "budget is ending" in (yield [bash(f"seq {step} 2000"), note]):
                break
        yield bash("echo finishes a command")
        yield hq("comment", task=talk.task, text="The handoff.")
        yield hq("comment", task=talk.task, text="A turn too many.")

    talk, run = first_life(crew, coder, context_tokens=30_000)
    assert talk.heard.count("budget is ending") == 1
    assert "finishes a command" in talk.heard
    assert "The handoff." in crew.comments()
    assert "A turn too many." not in crew.comments()
    assert (run.state, run.reason) == ("exhausted", "its context is full")


@pytest.mark.parametrize("output", [3000, 10**6])
def test_the_handoff_is_paid_for_however_long_the_replies(crew, output):
    def coder(talk):
        for step in count():
            if "budget is ending" in (yield bash(f"seq {step} 2000")):
                yield hq("comment", task=talk.task, text="The handoff.")

    _, run = first_life(crew, coder, output, usd="0.6")
    assert "The handoff." in crew.comments()
    assert (run.state, run.reason) == ("exhausted", "its own budget is spent")


@pytest.mark.anyio
async def test_a_run_that_the_day_stops_is_not_hired_again_until_it_could_start(till, scene):
    set_day(scene, "0.4")
    agent = await till.agent()
    assert await agent.ask("word " * 30_000) is None
    assert agent.ending.cause is Cause.INTERRUPTED
    with scene.db.write() as tx:
        incarnations.end_incarnation(tx, agent.run.id, agent.ending)
    scene.wait(minutes=5)
    assert scene.start("T1") is None

    scene.tap("Add $3.00")
    successor = await till.agent(scene.start("T1"))
    assert await successor.ask("word " * 30_000)
    assert scene.task("T1").failures == 0
