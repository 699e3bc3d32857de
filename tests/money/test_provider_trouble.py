"""One cool-down for each provider, one probe, and one line when only the owner can help."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from hq_core.records.jobs.endings import Cause
from hq_core.rules.budgets.cool_down import Fault, try_providers_again
from hq_core.rules.team.incarnations import end_incarnation
from tests.money.till import until
from tests.standins.provider import Turn
from tests.standins.vendors.common import Failure

pytestmark = pytest.mark.anyio


def rate_limit(till, retry_after):
    usual = till.provider.vendor.FAILURES["rate_limit"]
    return Turn(failure=replace(usual, headers={"retry-after": retry_after}))


async def test_a_rate_limit_holds_everyone_and_then_one_probe_goes_first(till, scene):
    agents = [await till.agent() for _ in range(3)]
    till.provider.turns = [rate_limit(till, "40"), Turn(failure="overloaded", seconds=0.2)]
    asked = [asyncio.create_task(agents[0].ask())]
    await till.pause()
    asked += [asyncio.create_task(agent.ask()) for agent in agents[1:]]
    assert scene.start(scene.specify()) is None

    scene.now += timedelta(seconds=39)
    await asyncio.sleep(0.15)
    assert len(till.provider.requests) == 1
    scene.now += timedelta(seconds=1)
    await till.pause(failures=2)
    assert len(till.provider.requests) == 2

    assert all(await till.through_pauses(asyncio.gather(*asked)))
    assert sum(entry.usd for entry in till.entries()) == till.provider.billed
    assert (till.trouble(), scene.messages()) == (None, [])


async def test_a_dropped_connection_is_tried_again_after_a_free_knock(till):
    agent = await till.agent()
    till.provider.turns = [Turn(cut_after=0)]
    assert await till.through_pauses(agent.ask())
    assert [entry.booking for entry in till.entries()] == ["estimated", "settled"]
    assert till.provider.knocks == 1


async def test_a_provider_that_is_down_costs_nothing(till, scene):
    agent = await till.agent()
    till.provider.close()
    asked = asyncio.create_task(agent.ask())
    scene.now += await till.pause()
    await till.pause(failures=2)
    assert {entry.usd for entry in await till.settled()} == {0}
    asked.cancel()


@pytest.mark.parametrize("events", [0, 1, 3])
async def test_streams_that_keep_breaking_end_the_run_at_no_retry(till, events):
    agent = await till.agent()
    till.provider.usual = lambda request: Turn(cut_after=events)
    assert await till.through_pauses(agent.ask()) is None
    assert (agent.ending.cause, len(till.provider.requests)) == (Cause.INTERRUPTED, 2)


async def test_a_pause_of_hours_frees_the_worker_and_tells_the_owner(till, scene):
    agent = await till.agent()
    till.provider.turns = [rate_limit(till, "7200")]
    await agent.ask()
    assert agent.ending.cause is Cause.INTERRUPTED
    (told,) = scene.messages()
    assert "taking no requests" in told.text


async def test_a_key_that_is_still_bad_after_a_restart_is_not_told_again(till, scene):
    till.provider.key = "another"

    async def refused(*runs):
        agents = [await till.agent(run) for run in runs]
        await asyncio.gather(*(agent.ask() for agent in agents))
        with scene.db.write() as tx:
            for agent in agents:
                end_incarnation(tx, agent.run.id, agent.ending)

    await refused(None, None)
    scene.wait(hours=1)
    with scene.db.write() as tx:
        try_providers_again(tx)
    await refused(scene.start("T1"))
    assert (len(scene.messages()), till.trouble().stopped) == (1, True)
    assert (scene.task("T1").failures, scene.task("T1").round) == (0, 0)


@pytest.mark.parametrize("kind", ["messages", "chat"])
@pytest.mark.parametrize(
    ("failure", "fault"),
    [
        (Failure(429, "The workspace is at its spend limit.", {}), Fault.CREDIT),
        (Failure(402, "Add more.", {"code": 402}), Fault.CREDIT),
        (Failure(422, "Over.", {"type": "budget_exceeded"}), Fault.CREDIT),
        (Failure(403, "", {"type": "permission_error"}), Fault.ACCOUNT),
        (Failure(403, "Your input was flagged.", {}), None),
        (Failure(429, "", {"type": "rate_limit_error"}), Fault.BUSY),
        (Failure(502, "<html>", {}), Fault.BUSY),
    ],
)
async def test_a_refusal_is_told_by_its_body(till, failure, fault):
    agent = await till.agent()
    till.provider.turns = [Turn(failure=failure)]
    asked = asyncio.create_task(agent.ask())
    await until(lambda: asked.done() or till.trouble())
    assert (till.trouble() and till.trouble().kind) == fault
    asked.cancel()


@pytest.mark.parametrize(
    ("header", "least", "most"),
    [("date", 300, 600), ("7", 7, 7), *((odd, 1, 1) for odd in ("", "soon", "nan", "inf"))],
)
async def test_retry_after_is_seconds_or_a_date(till, header, least, most):
    later = format_datetime(datetime.now(UTC) + timedelta(minutes=10), usegmt=True)
    agent = await till.agent()
    till.provider.turns = [rate_limit(till, later if header == "date" else header)]
    asked = asyncio.create_task(agent.ask())
    assert least <= (await till.pause()).total_seconds() <= most
    asked.cancel()
