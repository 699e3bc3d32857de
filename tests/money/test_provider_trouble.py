"""One cool-down for each provider, one probe, and one line when only the owner can help."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from email.utils import format_datetime

import aiohttp
import pytest
from workers.gateway.faults import fault_of, retry_after

from hq_core.budgets.cool_down import Fault, try_providers_again
from hq_core.budgets.tables import Trouble
from hq_core.jobs.endings import Cause
from hq_core.tasks.waiting import waits_for
from hq_core.team.incarnations import end_incarnation
from tests.money.provider import Turn, failure
from tests.money.till import PDF, until
from workers.gateway import metering

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(metering, "POLL_SECONDS", 0.01)


def trouble(scene):
    with scene.db.read() as tx:
        return tx.get(Trouble, "main")


async def sit_out(scene):
    scene.now = (await until(lambda: (t := trouble(scene)) and t.until > scene.now and t)).until


async def test_a_rate_limit_holds_everyone_and_then_one_probe_goes_first(till, scene):
    agents = [await till.agent() for _ in range(3)]
    slow_refusal = failure(529)
    slow_refusal.seconds = 0.2
    till.provider.turns = [failure(429, retry_after=40), slow_refusal]
    asked = [asyncio.create_task(agents[0].ask())]
    await until(lambda: trouble(scene))
    asked += [asyncio.create_task(agent.ask()) for agent in agents[1:]]
    assert scene.start(scene.specify()) is None

    scene.now += timedelta(seconds=39)
    await asyncio.sleep(0.15)
    assert len(till.provider.requests) == 1
    scene.now += timedelta(seconds=1)
    await until(lambda: trouble(scene).failures == 2)
    assert len(till.provider.requests) == 2
    await sit_out(scene)

    assert [status for status, _ in await asyncio.gather(*asked)] == [200] * 3
    await until(lambda: trouble(scene) is None)
    assert sum(entry.usd for entry in await till.settled()) == till.provider.billed
    assert [agent.endings for agent in agents] == [[]] * 3
    assert scene.messages() == []


async def test_a_dropped_connection_is_tried_again_after_a_free_knock(till, scene):
    agent = await till.agent()
    till.provider.turns = [Turn(cut_after=0)]
    asked = asyncio.create_task(agent.ask())
    await sit_out(scene)
    assert (await asked)[0] == 200
    assert [entry.booking for entry in await till.settled()] == ["estimated", "settled"]
    assert till.provider.counts == 1


async def test_a_pdf_is_counted_after_the_cool_down_and_not_taken_at_its_worst(till, scene):
    limited, reader = await till.agent(), await till.agent(usd=Decimal(1))
    till.provider.turns = [failure(429)]
    asked = [asyncio.create_task(limited.ask())]
    await until(lambda: trouble(scene))
    asked.append(asyncio.create_task(reader.ask([PDF])))
    await until(lambda: reader.gateway.in_flight)
    await asyncio.sleep(0.1)
    await sit_out(scene)
    assert [status for status, _ in await asyncio.gather(*asked)] == [200, 200]


async def test_a_provider_that_is_down_costs_nothing(till, scene):
    agent = await till.agent()
    await till.provider.__aexit__()
    asked = asyncio.create_task(agent.ask())
    await sit_out(scene)
    await until(lambda: trouble(scene).failures == 2)
    assert {entry.usd for entry in await till.settled()} == {0}
    asked.cancel()


async def test_streams_that_keep_breaking_end_the_run_at_no_retry(till, scene):
    agent = await till.agent()
    till.provider.usual = lambda body: Turn(cut_after=2)
    for _ in range(2):
        with suppress(aiohttp.ClientError):
            await agent.ask()
        await until(lambda: trouble(scene) and (trouble(scene).until or scene.now) > scene.now)
        await till.settled()
        await sit_out(scene)
    assert [ending.cause for ending in await until(lambda: agent.endings)] == [Cause.INTERRUPTED]


async def test_a_pause_of_hours_frees_the_worker_and_tells_the_owner(till, scene):
    agent = await till.agent()
    till.provider.turns = [failure(429, retry_after=7200)]
    await agent.ask()
    assert [ending.cause for ending in agent.endings] == [Cause.INTERRUPTED]
    (told,) = scene.messages()
    assert "taking no requests" in told.text


async def test_a_bad_key_stops_hiring_and_tells_the_owner_once(till, scene):
    till.provider.usual = lambda body: failure(401, "authentication_error")

    async def refused(*runs):
        agents = [await till.agent(run) for run in runs]
        await asyncio.gather(*(agent.ask() for agent in agents))
        with scene.db.write() as tx:
            for agent in agents:
                end_incarnation(tx, agent.run.id, *agent.endings)

    await refused(None, None)
    scene.wait(hours=1)
    assert scene.start("T1") is None
    with scene.on("T1") as (tx, task):
        assert (waits_for(tx, task).key, task.failures, task.round) == ("waits-provider", 0, 0)
        try_providers_again(tx)
    await refused(scene.start("T1"))
    (told,) = scene.messages()
    assert "HQ_MODEL_KEY" in told.text

    till.provider.usual = lambda body: Turn()
    scene.tap("Try again")
    assert (await (await till.agent(scene.start("T1"))).ask())[0] == 200
    await until(lambda: trouble(scene) is None)


@pytest.mark.parametrize(
    ("status", "error", "fault"),
    [
        (400, '{"message": "Your credit balance is too low to access the API."}', Fault.CREDIT),
        (429, '{"message": "The workspace is at its spend limit."}', Fault.CREDIT),
        (402, '{"code": 402, "message": "Add more."}', Fault.CREDIT),
        (422, '{"type": "budget_exceeded", "message": "Over."}', Fault.CREDIT),
        (403, '{"type": "permission_error"}', Fault.KEY),
        (403, '{"message": "Your input was flagged."}', None),
        (429, '{"type": "rate_limit_error"}', Fault.BUSY),
        (502, "<html>", Fault.BUSY),
        (404, '"model not found"', None),
    ],
)
def test_a_refusal_is_told_by_its_body(status, error, fault):
    assert fault_of(status, {}, f'{{"error": {error}}}'.encode()) is fault


def test_retry_after_is_seconds_or_a_date():
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3000 < retry_after({"retry-after": later}).total_seconds() <= 3600
    assert retry_after({"retry-after": "1.5"}) == timedelta(seconds=1.5)
    assert {retry_after({"retry-after": odd}) for odd in ("", "soon", "nan", "inf")} == {None}
