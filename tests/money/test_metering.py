"""Reserve, then settle, through the gateway's socket."""

import asyncio
from decimal import Decimal

import aiohttp
import pytest

from hq_core.budgets.spending import cost_of_task
from hq_core.jobs.endings import Cause, Ending
from hq_core.team.incarnations import end_incarnation
from hq_core.team.tables import Run
from tests.money.provider import KEY, Turn, failure
from tests.money.till import PDF, request, set_day, until

pytestmark = pytest.mark.anyio


async def test_a_reply_is_booked_from_its_usage_with_the_cache(till, scene):
    agent = await till.agent()
    cached = {"cache_read_input_tokens": 600, "cache_creation_input_tokens": 200}
    till.provider.turns = [Turn(1000, {"input_tokens": 100, **cached}), Turn(50)]
    assert (await agent.ask())[0] == (await agent.ask(stream=False))[0] == 200

    first, _ = await till.settled()
    assert first.usd == Decimal("0.01076")
    run = till.registered(agent)
    assert run.usd == till.provider.billed
    assert run.tokens > 1950
    with scene.on("T1") as (tx, task):
        assert cost_of_task(tx, task) == run.usd
    assert {headers["x-api-key"] for headers in till.provider.headers} == {KEY}


async def test_it_streams_and_holds_the_worst_case_meanwhile(till):
    agent = await till.agent()
    till.provider.turns = [Turn(hold=(rest := asyncio.Event()))]
    async with agent.post(request()) as answer:
        assert b"message_start" in await answer.content.readline()
        (entry,) = till.entries()
        assert (entry.booking, agent.gateway.in_flight) == ("reserved", 1)
        assert Decimal("0.32") < entry.usd < Decimal("0.33")
        assert till.registered(agent).usd == 0
        rest.set()
        assert b"message_stop" in await answer.read()


async def test_a_caller_that_hangs_up_pays_only_what_the_reply_cost(till):
    agent = await till.agent()
    till.provider.turns = [Turn(hold=(rest := asyncio.Event()))]
    async with agent.post(request()) as answer:
        answer.close()
    await until(lambda: agent.gateway.in_flight == 0)
    rest.set()
    (entry,) = await till.settled()
    assert (entry.booking, entry.usd) == ("settled", till.provider.billed)


async def test_a_cut_stream_is_booked_as_the_longest_reply(till):
    agent = await till.agent()
    till.provider.turns = [Turn(9000, {"cache_read_input_tokens": 1000}, cut_after=2)]
    with pytest.raises(aiohttp.ClientPayloadError):
        await agent.ask()
    (entry,) = await till.settled()
    assert (entry.booking, entry.usd) == ("estimated", Decimal("0.3201"))


async def test_a_dead_workers_reservation_is_spent_until_its_reply_says_otherwise(till, scene):
    agent = await till.agent()
    till.provider.turns = [Turn(hold=(rest := asyncio.Event()))]
    async with agent.post(request()) as answer:
        scene.wait(seconds=11, workers_live=False)
        scene.dispatch()
        (entry,) = till.entries()
        assert (entry.booking, entry.usd) == ("estimated", till.registered(agent).usd)
        assert entry.usd > till.provider.billed
        rest.set()
        await answer.read()
    await until(lambda: till.registered(agent).usd == till.provider.billed)


async def test_max_tokens_falls_to_what_is_left_and_then_the_run_stops(till):
    agent = await till.agent(usd=Decimal("0.25"))
    till.provider.usual = lambda body: Turn(10**6)
    thinking = {"type": "enabled", "budget_tokens": 31_999}
    while (await agent.ask(thinking=thinking))[0] == 200:
        pass
    sent = till.provider.requests
    assert len(sent) > 1, "nothing was held back for the handoff"
    assert all(4096 <= body["max_tokens"] < 25_000 for body in sent)
    assert all(body["thinking"]["budget_tokens"] < body["max_tokens"] for body in sent)
    assert Decimal("0.2") < till.provider.billed <= Decimal("0.25")
    assert agent.endings == [Ending(Cause.EXHAUSTED, "its own budget is spent")]


async def test_a_request_that_is_blocked_only_by_a_reservation_waits(till, scene):
    first, second = await till.agent(), await till.agent()
    set_day(scene, "0.25")
    first.gateway.take_notice()
    till.provider.turns = [Turn(hold=(rest := asyncio.Event()))]
    async with first.post(request()):
        waiting = asyncio.create_task(second.ask("x" * 45_000))
        await asyncio.sleep(0.4)
        assert len(till.provider.requests) == 1
        rest.set()
        assert (await waiting)[0] == 200
    assert second.endings == []


async def test_each_request_is_booked_to_the_task_that_the_run_has_then(till, scene):
    agent = await till.agent()
    await agent.ask()
    other = scene.task(scene.say())
    with scene.db.write() as tx:
        run = tx.get_one(Run, agent.run.id)
        run.task_id, run.round = other.id, 2
    await agent.ask()
    assert [(e.task_id, e.round) for e in await till.settled()] == [(1, 0), (other.id, 2)]


async def test_a_superseded_run_gets_no_request_out(till, scene):
    agent = await till.agent()
    with scene.db.write() as tx:
        end_incarnation(tx, agent.run.id, Ending(Cause.FAILED, "its worker died"))
    async with agent.post(request(), "/v1/messages/count_tokens") as answer:
        assert answer.status == 400
    assert (await agent.ask())[0] == 400
    assert (till.provider.requests, till.provider.counts) == ([], 0)


async def test_what_has_no_bounded_cost_is_refused_by_name(till):
    agent = await till.agent()
    by_address = {"type": "image", "source": {"type": "url", "url": "https://example.org/a.png"}}
    nested = {"type": "tool_result", "content": [PDF | {"source": {"type": "file"}}]}
    for named, body in {
        "may call no other": request(model="claude-opus-5-5"),
        "speed": request(speed="fast"),
        "mcp_servers": request(mcp_servers=[]),
        "plugins": request(plugins=[{"id": "web"}]),
        "web_search": request(tools=[{"type": "web_search_20250305", "name": "web_search"}]),
        "compact": request(context_management={"edits": [{"type": "compact_20260112"}]}),
        "image by url": request([by_address]),
        "document by file": request([nested]),
        "container_upload": request([{"type": "container_upload"}]),
        "max_tokens": request(max_tokens=-1),
        "content block": request([{"text": "no type"}]),
        "not a Messages API request": [],
    }.items():
        async with agent.post(body) as answer:
            assert (answer.status, named in await answer.text()) == (400, True), named
    async with agent.post(request(), "/v1/messages/batches") as answer:
        assert answer.status == 404
    assert (till.provider.requests, till.entries(), agent.endings) == ([], [], [])


async def test_a_request_that_the_provider_finds_wrong_is_free_and_shows_no_key(till):
    agent = await till.agent()
    till.provider.turns = [failure(400, message=f"messages.0: your credit balance, {KEY}")]
    status, text = await agent.ask()
    assert (status, KEY in text, "messages.0" in text) == (400, False, True)
    assert [entry.usd for entry in await till.settled()] == [0]
    assert (await agent.ask())[0] == 200


async def test_the_provider_counts_what_the_bound_cannot_decide(till):
    agent = await till.agent(context_tokens=40_000, usd=Decimal(1))
    assert (await agent.ask("word " * 2_000))[0] == 200
    assert till.provider.counts == 0
    assert (await agent.ask([PDF]))[0] == 200
    assert (await agent.ask("word " * 30_000))[0] == 200
    assert (await agent.ask("word " * 33_000))[0] == 400
    assert agent.endings == [Ending(Cause.EXHAUSTED, "its context is full")]


async def test_a_pdf_that_nobody_can_count_must_be_paid_for_as_a_whole_window(till):
    agent = await till.agent(usd=Decimal(1))
    till.provider.can_count = False
    assert (await agent.ask([PDF]))[0] == 400
    assert till.provider.requests == []
