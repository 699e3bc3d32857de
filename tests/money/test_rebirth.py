"""The one notice, the handoff, and the end that follows it."""

from decimal import Decimal

import pytest

from hq_core.jobs.endings import Cause, Ending
from hq_core.team import incarnations
from tests.money.provider import Turn
from tests.money.till import set_day

pytestmark = pytest.mark.anyio


def comment(scene, agent):
    with scene.as_run(agent.run) as (tx, run):
        incarnations.comment(tx, run, "Half done.")


async def test_it_is_told_once_and_ends_after_its_handoff(till, scene):
    agent = await till.agent(context_tokens=40_000)
    texts, notices = ["start"], []
    while not any(notices):
        texts += ["ok", "word " * 3000]
        comment(scene, agent)
        assert (await agent.ask(*texts))[0] == 200
        notices.append(agent.gateway.take_notice())
    assert len(notices) == 8
    assert "handoff" in notices[-1]

    for step in ("reads the notice", "finishes a command"):
        texts += ["ok", step]
        assert (await agent.ask(*texts))[0] == 200
        assert agent.gateway.take_notice() is None
    comment(scene, agent)
    assert (await agent.ask(*texts))[0] == 400
    assert agent.endings == [Ending(Cause.EXHAUSTED, "its context is full")]


@pytest.mark.parametrize("output", [300, 10**6])
async def test_the_handoff_is_paid_for_however_long_the_replies(till, output):
    agent = await till.agent(usd=Decimal("0.6"))
    till.provider.usual = lambda body: Turn(output)
    texts = ["start"]
    while not agent.gateway.take_notice():
        assert (await agent.ask(*texts))[0] == 200
        texts += ["ok", "word " * 2000]
    assert (await agent.ask(*texts))[0] == 200


async def test_a_run_that_the_day_stops_is_not_hired_again_until_it_could_start(till, scene):
    set_day(scene, "0.4")
    agent = await till.agent()
    assert (await agent.ask("word " * 30_000))[0] == 400
    assert [ending.cause for ending in agent.endings] == [Cause.INTERRUPTED]
    with scene.db.write() as tx:
        incarnations.end_incarnation(tx, agent.run.id, *agent.endings)
    scene.wait(minutes=5)
    assert scene.start("T1") is None

    scene.tap("Add $3.00")
    successor = await till.agent(scene.start("T1"))
    assert (await successor.ask("word " * 30_000))[0] == 200
    assert scene.task("T1").failures == 0
