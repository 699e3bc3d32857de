"""The producer can have a failed check run once more, and the owner is told that it was."""

import pytest

from hq_core.base.errors import Refused
from hq_core.records.delivery.submissions import submission_of
from hq_core.rules.delivery.acceptance import ask_waiver, recheck
from hq_core.rules.forges.description import public_body
from hq_core.rules.team.tacts import end_tact
from tests.scene import CHECK, PRODUCER
from workers.agents.handouts import Handouts
from workers.agents.prompts import task_for_producer


def again(scene, name):
    with scene.on(name) as (tx, task):
        recheck(tx, task, PRODUCER)


def shown(scene, name, folder):
    with scene.on(name) as (tx, task):
        return task_for_producer(tx, task.id, Handouts(folder))


def test_a_second_try_costs_no_round_and_is_named_in_the_line(scene, tmp_path):
    name = scene.in_review(exit_code=1)
    tact, _ = scene.tact()
    again(scene, name)
    with pytest.raises(Refused, match="still checking"):
        scene.accept(name)
    scene.check()
    with scene.db.write() as tx:
        end_tact(tx, tact.id)
    assert scene.tact()[1] == [name]
    assert f"`{CHECK}`: exit 0 on a second try." in shown(scene, name, tmp_path)
    scene.accept(name)
    (line,) = scene.messages()
    assert f"passed only on a second try: {CHECK}" in line.text and "\n" not in line.text
    with scene.on(name) as (tx, task):
        assert (task.round, task.failures) == (0, 0)
        assert "exit 0, on a second try" in public_body(tx, task, submission_of(tx, task))


def test_there_is_no_third_try_and_a_waived_check_is_not_said_to_have_passed(scene, tmp_path):
    again(scene, name := scene.in_review(exit_code=1))
    scene.check(exit_code=1)
    assert "exit 1 for the second time" in shown(scene, name, tmp_path)
    with pytest.raises(Refused, match="failed twice"):
        again(scene, name)
    with scene.on(name) as (tx, task):
        ask_waiver(tx, task, PRODUCER, "The bank's test server is down.")
    scene.press(scene.messages()[-1].buttons[0][1])
    scene.accept(name)
    assert "waived" in scene.messages()[-1].text and "second try" not in scene.messages()[-1].text


def test_only_a_failure_that_is_not_before_the_owner_is_run_again(scene):
    with pytest.raises(Refused, match="nothing to run again"):
        again(scene, scene.in_review())
    with scene.on(name := scene.in_review(exit_code=1)) as (tx, task):
        ask_waiver(tx, task, PRODUCER, "The bank's test server is down.")
    with pytest.raises(Refused, match="yet to answer"):
        again(scene, name)
