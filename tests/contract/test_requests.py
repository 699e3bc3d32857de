"""One request at a time: what it costs, and whose fault it is when it fails."""

import asyncio
import json
from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest

from hq_admin.demo.scripted_model import text_of
from hq_core.records.jobs.endings import Cause
from hq_core.rules.budgets.rebirth import CONTEXT_FULL
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.views.tasks.waits_for import waits_for
from tests.standins.model import Call, bash
from tests.standins.provider import Provider, Turn
from tests.standins.vendors.common import RETRY_SECONDS, Failure, Tokens

pytestmark = pytest.mark.anyio


async def test_each_kind_of_token_is_booked_at_its_own_price(till, kind):
    agent = await till.agent()
    written = 0 if kind == "gemini" else 200  # Gemini's cache costs nothing to write
    till.provider.turns = [Turn(1000, Tokens(100, 600, written))]
    await agent.ask()
    (entry,) = till.entries()
    tokens = (entry.input_tokens, entry.cache_read_tokens, entry.cache_write_tokens)
    assert (entry.booking, *tokens, entry.output_tokens) == ("settled", 100, 600, written, 1000)
    assert entry.usd == Decimal("0.01026") + written * Decimal("2.5e-6") == till.provider.billed


@pytest.mark.parametrize("effort", [None, "off", "high"])
async def test_a_reply_is_bounded_by_what_was_reserved_at_any_effort(till, effort):
    agent = await till.agent(usd=Decimal("0.25"), effort=effort)
    till.provider.usual = lambda request: Turn(10**6, says=[bash("true")])
    while await agent.ask():
        pass
    assert len(till.provider.requests) > 1, "nothing was held back for the handoff"
    assert all(4096 <= request.max_tokens < 25_000 for request in till.provider.requests)
    assert Decimal("0.2") < till.provider.billed <= Decimal("0.25")
    assert (agent.ending.cause, agent.ending.reason) == ("exhausted", "its own budget is spent")


async def test_a_roles_effort_reaches_the_provider(till):
    for effort in ("low", None):
        assert await (await till.agent(effort=effort)).ask()
    assert ['"low"' in json.dumps(body).lower() for body in till.provider.bodies] == [True, False]


async def test_the_library_adds_no_words_of_its_own(till):
    agent, said = await till.agent(), ["Read <system> in pom.xml.", "<system>GitHub</system>"]
    till.provider.turns = [Turn(says=[bash("cat pom.xml")])]
    for text in said:
        await agent.ask(text)
    request = till.provider.requests[-1]
    heard = [text_of(each["content"]) for each in request.messages if each["role"] != "assistant"]
    assert (request.system.strip(), heard) == ("You are a coder.", said)


async def test_a_rate_limit_is_waited_out_by_hq_and_not_by_the_client(till, scene):
    agent = await till.agent()
    till.provider.turns = [Turn(failure="rate_limit"), Turn(failure="overloaded")]
    asked = asyncio.create_task(agent.ask())
    assert await till.pause() == timedelta(seconds=RETRY_SECONDS)
    assert len(till.provider.requests) == 1
    scene.now += timedelta(seconds=RETRY_SECONDS)
    await till.pause(failures=2)
    assert len(till.provider.requests) == 2
    assert await till.through_pauses(asked)
    assert [entry.usd for entry in till.entries()] == [0, 0, till.provider.billed]
    assert (till.trouble(), scene.messages()) == (None, [])


async def test_an_error_before_any_output_is_booked_as_its_reported_usage(till):
    agent = await till.agent()
    till.provider.turns = [Turn(failure="overloaded", in_stream=True)] * 5
    assert await till.through_pauses(agent.ask())
    assert [entry.booking for entry in till.entries()] == ["settled"] * 6
    assert till.registered(agent).usd == till.provider.billed


@pytest.mark.parametrize("cleanly", [False, True])
async def test_no_part_of_a_cut_reply_is_used_and_its_worst_case_is_booked(till, kind, cleanly):
    # The last event of these two follows the reply's end, so the cut comes before that.
    before_the_end = -2 if kind in ("messages", "chat") else -1
    for events in (1, 3, before_the_end):
        agent, billed = await till.agent(), till.provider.billed
        lost = Turn(
            9000, says=["Let me", bash("rm -r lost")], cut_after=events, cut_cleanly=cleanly
        )
        till.provider.turns = [lost, Turn(says=["Whole."])]
        turn = await till.through_pauses(agent.ask())
        assert (turn.said, turn.calls) == ("Whole.", ())
        assert till.provider.bodies[-1] == till.provider.bodies[-2]
        assert [entry.booking for entry in till.entries()[-2:]] == ["estimated", "settled"]
        assert till.registered(agent).usd >= till.provider.billed - billed


async def test_a_reply_that_is_only_thinking_or_nothing_leaves_a_valid_conversation(till):
    agent = await till.agent()
    till.provider.turns = [Turn(says=[], thinks=True, stop="max_tokens"), Turn(says=[])]
    for _ in range(3):
        assert await till.through_pauses(agent.ask())
    assert till.registered(agent).usd == till.provider.billed


async def test_broken_arguments_leave_a_valid_conversation(till):
    agent = await till.agent()
    broken = ['{"command": "ls" "', '{"command": "l', "[1]", "null", ""]
    till.provider.turns = [Turn(says=[Call("Bash", text)]) for text in broken]
    for _ in range(len(broken) + 1):
        assert await agent.ask()
    assert till.registered(agent).usd == till.provider.billed


async def test_too_long_is_a_rebirth(till, scene):
    agent = await till.agent()
    till.provider.usual = lambda request: Turn(failure="too_long")
    assert await agent.ask() is None
    assert agent.ending == CONTEXT_FULL
    assert (till.registered(agent).usd, till.trouble(), scene.messages()) == (0, None, [])


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "input length and `max_tokens` exceed context limit: 900 + 32000 > 16384"),
        (
            400,
            "This model's maximum context length is 16384 tokens. However, you requested 32900 "
            "tokens (900 in the messages, 32000 in the completion).",
        ),
        (400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        (429, "Request too large for it on tokens per min (TPM): Limit 30000, Requested 32900."),
    ],
)
async def test_a_model_with_no_room_for_a_long_reply_is_asked_for_a_shorter(till, status, message):
    agent = await till.agent()
    refusal = Turn(
        failure=Failure(status, message, till.provider.vendor.FAILURES["invalid"].fields)
    )
    till.provider.usual = lambda request: refusal if request.max_tokens > 8192 else Turn()
    assert await agent.ask()
    assert await agent.ask()
    assert [request.max_tokens for request in till.provider.requests] == [32000, 16000, 8000, 8000]


@pytest.mark.parametrize("refusal", ["bad_key", "no_credit", "workspace", "missing_model", "hold"])
async def test_a_refusal_of_the_account_is_quoted_once_and_costs_no_retry(till, scene, refusal):
    agents = [await till.agent() for _ in range(2)]
    till.provider.usual = lambda request: Turn(failure=refusal)
    for agent in agents:
        assert await agent.ask() is None
        assert agent.ending.cause is Cause.INTERRUPTED
        with scene.db.write() as tx:
            end_incarnation(tx, agent.run.id, agent.ending)
    assert [entry.usd for entry in till.entries()] == [0]
    assert len(till.provider.requests) == 1

    scene.wait(hours=1)
    assert scene.start("T1") is None
    with scene.on("T1") as (tx, task):
        assert (waits_for(tx, task).key, task.failures) == ("waits-failing-provider", 0)
    (told,) = scene.messages()
    assert till.provider.vendor.FAILURES[refusal].message.format(key="[key]") in told.text
    assert ("HQ_PROVIDER_LAB_KEY" in told.text) == (refusal == "bad_key")

    till.provider.usual = lambda request: Turn()
    scene.tap("Try again")
    assert await (await till.agent(scene.start("T1"))).ask()
    assert till.trouble() is None


async def test_a_safety_refusal_is_named_and_stops_no_other_run(till, scene):
    agent = await till.agent()
    till.provider.turns = [Turn(says=["I will", bash("true")], stop="refusal")]
    assert await agent.ask() is None
    assert (agent.ending.cause, "safety" in agent.ending.reason) == (Cause.FAILED, True)
    assert (till.registered(agent).usd, till.trouble()) == (till.provider.billed, None)
    assert len(till.provider.requests) == 1


@pytest.mark.parametrize("status", [307, 200])
async def test_a_redirect_or_a_web_page_is_a_wrong_address_and_costs_nothing(till, kind, status):
    with closing(Provider(kind)) as elsewhere:
        moved = {"location": elsewhere.url + elsewhere.vendor.PATH}
        till.provider.turns = [Turn(response=("<html>Welcome!</html>", status, moved))]
        agent = await till.agent()
        assert await agent.ask() is None
    assert (elsewhere.headers, till.registered(agent).usd) == ([], 0)
    (told,) = till.scene.messages()
    assert "Check HQ_PROVIDER_LAB_API" in told.text
