"""Reserve, then settle. `tests/contract` has what differs between the kinds of API."""

import asyncio
import threading
from decimal import Decimal

import pytest

from hq_core.base.errors import Superseded
from hq_core.model.team import Run
from hq_core.records.budgets.spending import cost_of_task
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.rules.budgets.rebirth import CONTEXT_FULL
from hq_core.rules.team.incarnations import end_incarnation
from tests.money.till import Agent, set_day, until
from tests.standins.model import KEY
from tests.standins.provider import Turn
from tests.standins.vendors.common import Failure, Tokens, named_line

pytestmark = pytest.mark.anyio


async def held(till, agent, text="Go on."):
    """A request whose reply has begun, and the event that lets it go on."""
    till.provider.turns = [Turn(hold=(rest := threading.Event()))]
    asked = asyncio.create_task(agent.ask(text))
    await until(lambda: agent.model.bytes_received)
    return asked, rest


async def test_replies_add_up_on_the_run_and_its_task(till, scene):
    agent = await till.agent()
    till.provider.turns = [Turn(1000, Tokens(100, 600, 200)), Turn(50, Tokens(1000))]
    assert await agent.ask()
    assert await agent.ask()
    run = till.registered(agent)
    assert (run.usd, run.tokens) == (till.provider.billed, 2950)
    with scene.on("T1") as (tx, task):
        assert cost_of_task(tx, task) == run.usd


async def test_the_worst_case_is_held_while_a_reply_streams(till):
    agent = await till.agent()
    asked, rest = await held(till, agent)
    (entry,) = till.entries()
    assert (entry.booking, agent.model.is_waiting) == ("reserved", True)
    assert Decimal("0.32") < entry.usd < Decimal("0.33")
    assert till.registered(agent).usd == 0
    rest.set()
    assert await asked


async def test_a_run_that_ends_in_mid_reply_pays_only_what_the_reply_cost(till, scene):
    agent = Agent(scene.db, scene.settings, scene.start(scene.specify()))
    async with agent.model.connected():
        asked, rest = await held(till, agent)
        asked.cancel()
        await asyncio.wait([asked])
        rest.set()
    (entry,) = till.entries()
    assert (entry.booking, entry.usd) == ("settled", till.provider.billed)


async def test_a_cut_stream_is_booked_as_the_longest_reply(till):
    agent = await till.agent()
    till.provider.turns = [Turn(9000, Tokens(cache_read=1000), cut_after=3)]
    await till.through_pauses(agent.ask())
    entry, _ = till.entries()
    assert (entry.booking, entry.usd) == ("estimated", Decimal("0.3201"))


async def test_a_dead_workers_reservation_is_spent_until_its_reply_says_otherwise(till, scene):
    agent = await till.agent()
    asked, rest = await held(till, agent)
    scene.wait(seconds=11, workers_live=False)
    scene.dispatch()
    (entry,) = till.entries()
    assert (entry.booking, entry.usd) == ("estimated", till.registered(agent).usd)
    assert entry.usd > till.provider.billed
    rest.set()
    await asked
    assert till.registered(agent).usd == till.provider.billed


async def test_a_request_that_is_blocked_only_by_a_reservation_waits(till, scene):
    first, second = await till.agent(), await till.agent()
    set_day(scene, "0.25")
    first.model.handoff_to_come = False
    _, rest = await held(till, first)
    waiting = asyncio.create_task(second.ask("x" * 45_000))
    await asyncio.sleep(0.2)
    assert len(till.provider.requests) == 1
    rest.set()
    assert await waiting


async def test_each_request_is_booked_to_the_task_that_the_run_has_then(till, scene):
    agent = await till.agent()
    await agent.ask()
    other = scene.task(scene.say())
    with scene.db.write() as tx:
        run = tx.get_one(Run, agent.run.id)
        run.task_id, run.round = other.id, 2
    await agent.ask()
    assert [(e.task_id, e.round) for e in till.entries()] == [(1, 0), (other.id, 2)]


async def test_a_superseded_run_gets_no_request_out(till, scene):
    agent = await till.agent()
    with scene.db.write() as tx:
        end_incarnation(tx, agent.run.id, Ending(Cause.FAILED, "its worker died"))
    with pytest.raises(Superseded):
        await agent.ask()
    assert (till.provider.headers, till.entries()) == ([], [])


async def test_a_request_that_the_provider_finds_wrong_is_free_and_shows_no_key(till):
    agent = await till.agent()
    wrong = Failure(
        400, "messages.0: your credit balance, {key}", {"type": "invalid_request_error"}
    )
    till.provider.turns = [Turn(failure=wrong)]
    assert await agent.ask() is None
    assert agent.ending.cause is Cause.FAILED
    assert ("messages.0" in agent.ending.reason, KEY in agent.ending.reason) == (True, False)
    assert ([entry.usd for entry in till.entries()], till.trouble()) == ([0], None)


async def test_the_context_budget_is_held_to_the_providers_own_count(till):
    agent = await till.agent(context_tokens=40_000)
    for _ in range(3):
        assert await agent.ask("word " * 9_000)
    assert await agent.ask("word " * 9_000) is None
    assert (agent.ending, len(till.provider.requests)) == (CONTEXT_FULL, 3)


@pytest.mark.parametrize(("step", "newline"), [(1, "\n"), (7, "\r\n"), (60, "\n")])
async def test_usage_and_a_stated_price_are_read_however_the_stream_is_split(
    till, monkeypatch, step, newline
):
    def lines(reply):
        start, *middle, delta, stop = till.provider.vendor.events(reply)
        start["message"]["usage"]["cache_creation"] = {
            "ephemeral_1h_input_tokens": 9,
            "ephemeral_5m_input_tokens": 21,
        }
        # As some proxies do, it repeats the input as zero.
        delta["usage"] |= {"input_tokens": 0, "cost": 0.1}
        stream = "".join(map(named_line, [start, *middle, delta, stop])).replace("\n", newline)
        return [stream[at : at + step] for at in range(0, len(stream), step)]

    monkeypatch.setattr(till.provider.vendor, "lines", lines)
    agent = await till.agent()
    till.provider.turns = [Turn(55, Tokens(7, 0, 30), says=['\ndata: {"usage":{"cost":9}}\n'])]
    assert await agent.ask()
    (entry,) = till.entries()
    tokens = (entry.input_tokens, entry.cache_write_tokens, entry.output_tokens)
    assert (entry.booking, entry.usd, *tokens) == ("settled", Decimal("0.1"), 7, 30, 55)
