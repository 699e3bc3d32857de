"""Who is hired when money is short, and what the owner hears."""

from decimal import Decimal

import pytest
from sqlalchemy import select, update

from hq_core.model.tasks import Task
from hq_core.records.budgets import allowances
from hq_core.records.budgets.prices import set_price
from hq_core.records.budgets.spending import cost_of_task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import propose
from hq_core.records.chat.time_zone import set_time_zone
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.tasks.records import find_task
from hq_core.rules.budgets.admission import has_task_money
from hq_core.rules.budgets.proposals import BudgetProposal
from hq_core.views.tasks.waits_for import waits_for
from tests.money.books import spend, spend_on
from tests.money.till import set_day


def waits(scene, name):
    with scene.on(name) as (tx, task):
        return phrase(tx, waits_for(tx, task).key)


def use_model(scene, name, model):
    with scene.on(name) as (_, task):
        task.model = model
    return name


def test_roles_stop_short_of_the_day_and_the_producer_goes_on(scene):
    set_day(scene, 10)
    spend_on(scene, scene.specify(), 8)
    assert scene.start("T1") is scene.start(scene.specify()) is None
    assert waits(scene, "T2") == "waits for tomorrow's budget"
    scene.say()
    tact, batch = scene.tact()
    assert batch == ["T3"]
    spend(scene, tact, 1)
    scene.wait(minutes=10)
    (line,) = scene.messages()
    assert "($8.00 of $10.00 spent)" in line.text
    assert [label for label, _ in line.buttons] == ["Add $5.00", "Wait"]


def test_work_goes_on_when_the_owners_day_turns(scene):
    with scene.db.write() as tx:
        set_time_zone(tx, "Asia/Tokyo")  # where it is 18:00
    set_day(scene, 10)
    spend_on(scene, scene.specify(), 8)
    scene.wait(hours=5, minutes=59)
    assert scene.start("T1") is None
    scene.wait(minutes=1)
    assert scene.start("T1")
    assert scene.buttons() == {}


def test_an_added_amount_counts_once_and_for_today_only(scene):
    set_day(scene, 10)
    spend_on(scene, scene.specify(), 8)
    scene.dispatch()
    button = scene.buttons()["Add $5.00"]
    scene.press(button)
    scene.press(button)
    spend_on(scene, "T1", 4)
    assert scene.start("T1") is None
    assert "($12.00 of $15.00 spent)" in scene.messages()[-1].text
    scene.wait(days=1)
    spend_on(scene, "T1", 8)
    assert scene.start("T1") is None


def test_after_wait_nothing_more_is_said_and_a_higher_budget_resumes(scene):
    with scene.db.write() as tx:
        allowances.set_monthly_budget(tx, Decimal(10))
    spend_on(scene, scene.specify(), 8)
    scene.dispatch()
    scene.tap("Wait")
    scene.wait(days=3)
    assert (waits(scene, "T1"), len(scene.messages())) == ("waits for next month's budget", 1)
    with scene.db.write() as tx:
        allowances.set_monthly_budget(tx, Decimal(20))
    assert scene.start("T1")


def test_a_task_pays_for_its_children_and_holds_back_no_other(scene):
    set_day(scene, 100)
    parent = scene.say()
    children = []
    for usd in (12, 8):
        children.append(name := scene.specify())
        with scene.on(name) as (tx, task):
            task.parent_id = find_task(tx, parent).id
        spend_on(scene, name, usd)
    scene.dispatch()
    assert scene.start(children[1]) is None
    assert waits(scene, children[1]) == "waits for a larger task budget"
    with scene.on(parent) as (tx, task):
        assert cost_of_task(tx, task) == 20
    assert scene.start(other := scene.specify())
    with scene.db.read() as tx:
        assert [task.name for task in tx.scalars(select(Task).where(has_task_money()))] == [other]
    scene.tap("Add $10.00")
    assert scene.start(children[1])


@pytest.mark.parametrize("order", [1, -1])
def test_what_was_spent_follows_a_task_to_its_new_parents(scene, order):
    def costs():
        with scene.db.read() as tx:
            return [cost_of_task(tx, find_task(tx, name)) for name in names]

    names = []
    for usd in (1, 2, 4):
        names.append(scene.specify())
        spend_on(scene, names[-1], usd)
    with scene.db.write() as tx:
        tx.execute(update(Task).where(Task.id != 2 + order).values(parent_id=Task.id + order))
    assert costs() == ([1, 3, 7] if order == 1 else [7, 6, 4])
    with scene.on("T2") as (_, task):
        task.parent_id = None
    assert costs() == ([1, 3, 4] if order == 1 else [1, 6, 4])


def test_a_model_with_no_price_waits_for_one_and_zero_is_a_price(scene):
    name = use_model(scene, scene.specify(), "qwen3:8b@ollama")
    scene.wait(minutes=1)
    assert scene.start(name) is None
    assert waits(scene, name) == "waits for its model's price"
    (line,) = scene.messages()
    assert "hq price set qwen3:8b@ollama" in line.text

    set_day(scene, 0)
    assert scene.start(scene.specify()) is None
    with scene.db.write() as tx:
        set_price(tx, "qwen3:8b@Ollama", Decimal(0), Decimal(0))
    assert scene.start(name)


def test_a_provider_that_is_not_set_up_is_named(scene):
    assert scene.start(use_model(scene, scene.specify(), "claude-sonnet-5-5@office")) is None
    assert "HQ_PROVIDER_OFFICE_API" in scene.messages()[0].text


def test_only_the_owners_tap_sets_a_proposed_budget(scene):
    for label, expected in (("No", 30), ("Set it", 50)):
        with scene.db.write() as tx:
            propose(tx, BudgetProposal(goal_id=1, usd=50))
            assert allowances.daily_budget(tx, find_goal(tx)) == 30
        scene.tap(label)
        with scene.db.read() as tx:
            assert allowances.daily_budget(tx, find_goal(tx)) == expected


def test_a_crowd_that_cannot_be_hired_hides_no_other_task(scene):
    scene.slots = 0
    for _ in range(25):
        use_model(scene, scene.specify(), "qwen3:8b@ollama")
    with scene.on(poor := scene.specify()) as (tx, task):
        allowances.set_task_budget(tx, task, Decimal(0))
    last = scene.specify()
    scene.slots = 1
    assert scene.start(last)
    assert waits(scene, "T25") == "waits for its model's price"
    assert waits(scene, poor) == "waits for a larger task budget"
