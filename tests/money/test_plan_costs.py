"""Use of the owner's plan counts against a run and a task, and is shown apart from money."""

from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest

from hq_core.model.budgets import Scope
from hq_core.records.budgets.allowances import set_daily_budget
from hq_core.records.budgets.prices import own_price, set_price
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.tasks.records import find_task
from hq_core.rules.budgets import ledger
from hq_core.views.board.task_text import describe_task
from hq_core.views.budgets.costs import Share, costs_view
from hq_core.views.budgets.report import costs_in_brief
from hq_core.views.chat.cards import card_text
from hq_core.views.chat.digest import digest_since
from tests.money.books import spend, spend_on
from tests.roles.shelf import change_role
from tests.standins.chatgpt import SignInServer

MODEL = "gpt-6.2-sol@chatgpt"


@pytest.fixture(autouse=True)
def writer_on_plan(scene):
    with closing(SignInServer()) as openai:
        openai.sign_in(scene.db, scene.settings)
    with scene.db.write() as tx:
        change_role(tx, 1, "writer", {"model": MODEL})


def test_a_spent_day_holds_paid_work_and_not_the_plans(scene):
    with scene.db.write() as tx:
        set_daily_budget(tx, find_goal(tx), Decimal(10))
    spend_on(scene, scene.specify(), 10)
    assert scene.start("T1") is None
    run = scene.start(scene.specify(role="writer"))
    with scene.db.write() as tx:
        set_price(tx, MODEL, Decimal(2), Decimal(10))
        terms = (Decimal(5), own_price(tx, MODEL), ledger.Demand(10_000, 8000))
        assert ledger.reserve(tx, run, *terms).tightest is Scope.RUN
    spend(scene, run, 5)
    with scene.db.write() as tx:
        assert ledger.reserve(tx, run, *terms) == ledger.Short(Scope.RUN)


def test_a_runaway_on_the_plan_stops_at_the_tasks_budget_and_leaves_the_day_whole(scene):
    spend_on(scene, scene.specify(role="writer"), 1000)
    assert scene.start("T1") is None
    assert "The budget of T1" in scene.messages()[-1].text
    assert scene.start(scene.specify())


def test_plan_use_is_never_added_to_money(scene):
    spend(scene, scene.start(scene.specify()), 1)
    spend(scene, scene.start(scene.specify(role="writer")), 3)
    with scene.db.write() as tx:
        parent, part = find_task(tx, "T1"), find_task(tx, "T2")
        part.parent_id = parent.id
        costs = costs_view(tx)
        assert (costs.usd, costs.plan_usd) == (1, 3)
        assert costs.month.spent == costs.today[0].spent == costs.by_day[-1].usd == 1
        assert costs.by_role == [Share("writer", 0, plan_usd=3), Share("coder", 1)]
        assert "T2 $3.00 on the plan, T1 $1.00" in costs_in_brief(tx, 1)
        digest = digest_since(tx, tx.now - timedelta(days=1))
        for told in (card_text(tx, parent), describe_task(tx, parent), digest):
            assert "$1.00 + $3.00 on the plan" in told
