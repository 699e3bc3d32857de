"""After Wait on a spent budget, the chat has a way back."""

from decimal import Decimal

import pytest

from bot.commands.board import board
from bot.commands.steering import resume
from hq_core.model.budgets import Scope
from hq_core.records.budgets import allowances
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.tasks.records import find_task
from tests.money.books import spend_on


def run_out(scene, scope):
    name = scene.specify()
    with scene.db.write() as tx:
        if scope is Scope.MONTH:
            allowances.set_monthly_budget(tx, Decimal(5))
        elif scope is Scope.DAY:
            allowances.set_daily_budget(tx, find_goal(tx), Decimal(5))
        else:
            allowances.set_task_budget(tx, find_task(tx, name), Decimal(5))
    spend_on(scene, name, 5)
    scene.dispatch(), scene.tap("Wait"), scene.wait(minutes=1)
    assert scene.buttons() == {} and scene.start(name) is None


def typed(command):
    def run(scene):
        with scene.db.write() as tx:
            return command(tx, "")

    return run


def offers(scene):
    return [message for message in scene.messages() if "Wait" in dict(message.buttons)]


@pytest.mark.parametrize(
    "way_back", [typed(board), typed(resume), lambda scene: scene.say("any news?", about="T1")]
)
@pytest.mark.parametrize("scope", [Scope.MONTH, Scope.DAY, Scope.TASK])
def test_the_button_comes_back_once_and_works(scene, scope, way_back):
    run_out(scene, scope)
    for _ in range(2):
        way_back(scene), scene.wait(minutes=1)
    (offer,) = offers(scene)
    scene.press(offer.buttons[0][1])
    assert scene.start("T1")


def test_a_second_wait_holds_until_the_next_message(scene):
    run_out(scene, Scope.MONTH)
    scene.say(), scene.wait(minutes=1), scene.tap("Wait"), scene.wait(minutes=1)
    assert not offers(scene)
    scene.say(), scene.wait(minutes=1)
    assert offers(scene)


def test_a_spent_task_does_not_answer_messages_about_other_things(scene):
    run_out(scene, Scope.TASK)
    scene.say("something else"), scene.wait(minutes=1)
    assert not offers(scene)


def test_resume_says_that_work_goes_on_only_when_it_does(scene):
    assert typed(resume)(scene) == "Work goes on."
    run_out(scene, Scope.MONTH)
    assert "still waits for money" in typed(resume)(scene)
