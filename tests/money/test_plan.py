"""Runs on the owner's ChatGPT plan, and runs that give way to a fallback."""

from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest

from hq_core.records.budgets.prices import set_price
from hq_core.records.jobs.endings import Cause
from hq_core.rules.budgets.cool_down import PLAN_PAUSE, Fault, note_fault
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.views.budgets.costs import costs_view
from tests.money.till import Till
from tests.standins.chatgpt import SPENT, Plan
from tests.standins.model import bash
from tests.standins.provider import Turn
from tests.standins.vendors.common import Failure
from workers.models import metered_model
from workers.models.account import FALLS_BACK, PLAN_SPENT, PROVIDER_STOPPED

pytestmark = pytest.mark.anyio


@pytest.fixture
async def plan(scene):
    async with Till(scene) as till:
        till.provider = till.enter_context(closing(Plan()))
        till.provider.usual = lambda _: Turn(says=["Done."])
        scene.settings = till.provider.settings_for(scene.settings, scene.db)
        yield till
    assert till.provider.violations == []


def end(scene, agent):
    with scene.db.write() as tx:
        end_incarnation(tx, agent.run.id, agent.ending)


def test_the_main_path_on_a_plan_costs_no_money_and_shows_no_token(crew):
    with closing(Plan()) as plan:
        crew.use_settings(plan.settings_for(crew.settings, crew.db))
        crew.say()
        crew.await_button()
        crew.await_rest()
    assert plan.violations == [] and crew.model.conversations == []
    with crew.db.read() as tx:
        costs = costs_view(tx)
    assert (costs.usd, costs.month.spent, costs.plan_usd) == (0, 0, plan.billed)
    assert not [token for token in plan.openai.issued if token in str(plan.bodies)]


async def test_a_token_is_renewed_in_the_middle_of_a_run(scene, plan):
    agent = await plan.agent()
    assert await agent.ask()
    scene.now += timedelta(minutes=57)
    assert await agent.ask()
    shown = [headers["Authorization"].split()[1] for headers in plan.provider.headers]
    assert shown == plan.provider.openai.issued[::2]


async def test_an_ended_sign_in_pauses_work_and_says_how_to_mend_it(scene, plan):
    agent = await plan.agent()
    scene.now += timedelta(hours=1)
    plan.provider.openai.refresh_token = "revoked"
    assert await agent.ask() is None
    assert (agent.ending, plan.provider.requests) == (PROVIDER_STOPPED, [])
    assert "hq login chatgpt" in scene.messages()[-1].text
    assert plan.registered(agent).usd == 0


async def test_an_error_that_quotes_the_token_does_not_pass_it_on(scene, plan):
    plan.provider.turns = [Turn(failure=Failure(401, "{key} is revoked.", {}))]
    assert await (await plan.agent()).ask() is None
    told = scene.messages()[-1].text
    assert "[key]" in told and plan.provider.openai.access_token not in told


async def test_hq_hangs_up_on_a_reply_that_passes_its_reservation(plan):
    plan.provider.turns = [Turn(says=[bash("echo " + "x" * 100_000), bash("echo more")])]
    agent = await plan.agent(usd=Decimal("0.3"))
    (call,) = (await agent.ask()).calls
    (entry,) = plan.entries()
    assert call.is_cut and entry.booking == "estimated" and 0 < entry.usd <= Decimal("0.3")


async def test_a_runaway_ends_at_its_own_budget(plan):
    plan.provider.usual = lambda _: Turn(says=[bash("true")], output=4000)
    agent = await plan.agent(usd=Decimal("0.5"))
    while await agent.ask():
        pass
    assert agent.ending.cause is Cause.EXHAUSTED
    assert Decimal("0.3") < plan.provider.billed <= Decimal("0.5")


@pytest.mark.parametrize("in_stream", [False, True])
async def test_a_spent_plan_pauses_work_tells_once_and_resumes_by_itself(scene, plan, in_stream):
    plan.provider.turns = [Turn(failure=SPENT, in_stream=in_stream)] * 3
    scene.specify()
    for _ in range(3):
        agent = await plan.agent(scene.start("T1"))
        assert (await agent.ask(), agent.ending) == (None, PLAN_SPENT)
        end(scene, agent)
        assert scene.start("T1") is None
        scene.wait(seconds=PLAN_PAUSE.total_seconds())
    (told,) = scene.messages()
    assert "plan has reached its limit" in told.text

    assert await (await plan.agent(scene.start("T1"))).ask()
    assert (plan.trouble(), scene.buttons(), scene.task("T1").failures) == (None, {}, 0)
    assert [entry.usd > 0 for entry in plan.entries()] == [False, False, False, True]


async def test_a_run_that_waits_for_a_provider_gives_way_to_the_fallback(scene, till):
    scene.settings = scene.settings.model_copy(update={"fallback_model": "qwen3@ollama"})
    agent = await till.agent()
    with scene.db.write() as tx:
        set_price(tx, "qwen3@ollama", 0, 0)
        note_fault(tx, till.provider.name, Fault.BUSY, timedelta(minutes=2), by_probe=False)
    assert (await agent.ask(), agent.ending) == (None, FALLS_BACK)
    end(scene, agent)
    assert scene.start("T1").model == "qwen3@ollama"


async def test_nothing_goes_to_anthropic_without_a_key_for_it(scene, till, monkeypatch):
    monkeypatch.setattr(metered_model, "ANTHROPIC", till.provider.url)
    on_main = {"model_api": till.provider.url, "role_model": "claude-sonnet-5-5"}
    scene.settings = scene.settings.model_copy(update=on_main)
    assert await (await till.agent()).ask() is None
    assert till.provider.headers == [] and "HQ_MODEL_KEY" in scene.messages()[-1].text
