import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from hq_core.base.errors import Refused, Superseded
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Stage
from hq_core.model.tasks import State
from hq_core.records.delivery import operations
from hq_core.rules.delivery import acceptance, merge_line, setbacks
from hq_core.rules.tasks.close import cancel
from tests.scene import PRODUCER


def send_back(scene, name):
    with scene.on(name) as (tx, task):
        return acceptance.return_task(tx, task, PRODUCER, "Mention\nrefunds.", "Buyers ask.")


def at_the_fourth_return(scene):
    name = scene.specify()
    for _ in range(3):
        assert send_back(scene, scene.in_review(name))
    assert not send_back(scene, scene.in_review(name))
    return name


def test_accepted_work_becomes_one_line_with_a_merge_button(scene):
    scene.accepted(scene.specify(title="Take <b>cards</b>\n& cash"))
    (line,) = [message for message in scene.messages() if "Merge" in dict(message.buttons)]
    assert line.text == "T1 Take <b>cards</b> & cash · shop · 1 file, +1 −1 · 1 check passed"


def test_work_whose_check_failed_cannot_be_accepted_even_by_sql(scene):
    name = scene.in_review(exit_code=1)
    with pytest.raises(Refused, match="HQ saw `make test` fail"):
        scene.accept(name)
    with pytest.raises(IntegrityError, match="only checked work"), scene.db.write() as tx:
        tx.execute(text("UPDATE tasks SET state = 'accepted'"))


def test_work_is_not_judged_before_its_checks_have_run(scene):
    scene.submit(scene.start(name := scene.specify()))
    assert scene.tact() == (None, [])
    with pytest.raises(Refused, match="still checking"):
        scene.accept(name)


@pytest.mark.parametrize("label", ["Waive it", "Keep the check"])
def test_only_the_owner_waives_a_check_and_the_line_says_so(scene, label):
    name = scene.in_review(exit_code=1, on_base=1)
    with scene.on(name) as (tx, task):
        acceptance.ask_waiver(tx, task, PRODUCER, "It is an old fault.")
    assert "fails without this change too" in scene.messages()[-1].text
    assert scene.tact() == (None, [])
    scene.tap(label)
    assert scene.tact()[1] == [name]
    if label == "Waive it":
        scene.accept(name)
        assert scene.messages()[-1].text.endswith("failing check waived: make test")
    else:
        with pytest.raises(Refused):
            scene.accept(name)


def test_the_fourth_return_is_a_question_and_one_more_round_is_one(scene):
    name = at_the_fourth_return(scene)
    assert list(scene.buttons()) == ["Take it as it is", "One more round", "Cancel the task"]
    assert len(scene.messages()[-1].buttons) == 2
    assert "\n" not in scene.messages()[-1].text
    assert scene.start(name) is None
    scene.tap("One more round")
    assert scene.buttons() == {}
    assert not send_back(scene, scene.in_review(name))
    assert scene.task(name).round == 4


def test_the_fourth_return_can_cancel(scene):
    name = at_the_fourth_return(scene)
    scene.tap("Cancel the task")
    assert scene.task(name).state is State.CANCELLED
    assert scene.task(name).snapshot_id


def test_the_producer_cannot_dodge_the_rounds_by_specifying_again(scene):
    with pytest.raises(Refused, match="owner has said nothing new"):
        scene.specify(scene.in_review(), outcome="Something else.")


def test_many_taps_are_one_operation_with_one_controller(scene):
    name = scene.accepted()
    button = scene.buttons()["Merge"]
    scene.press(button)
    job = scene.claim("merge")
    scene.press(button)
    assert scene.claim("merge") is None
    with scene.on(name) as (tx, task):
        assert [each.job_id for each in operations.operations_of(tx, task)] == [job.id]
    assert "repeated" in scene.history(name)


def test_a_button_for_a_replaced_commit_merges_nothing(scene):
    name = scene.accepted()
    old = scene.buttons()["Merge"]
    scene.press(old)
    job = scene.claim("merge")
    with scene.db.write() as tx:
        setbacks.send_back(
            tx, operations.controlled_operation(tx, job.id), setbacks.conflict_setback(["pay.conf"])
        )
    scene.accepted(name)
    assert "out of date" in scene.press(old)
    assert scene.claim("merge") is None
    assert scene.task(name).round == 0


def test_a_cancel_wins_until_the_point_of_no_return(scene):
    early, late = scene.accepted(), scene.accepted()
    for name in (early, late):
        with scene.on(name) as (tx, task):
            merge_line.request_merge(tx, task)
    job = scene.claim("merge")
    with scene.on(early) as (tx, task):
        cancel(tx, task, OWNER)
    with pytest.raises(Superseded), scene.db.write() as tx:
        operations.begin_effect(tx, job.id)

    job = scene.claim("merge")
    with scene.db.write() as tx:
        operations.begin_effect(tx, job.id)
    with pytest.raises(Refused, match="too late"), scene.on(late) as (tx, task):
        cancel(tx, task, OWNER)
    with scene.on(late) as (tx, task):
        assert task.state is State.ACCEPTED
        assert operations.operations_of(tx, task)[0].stage is Stage.ACTING


def test_work_with_no_surface_reaches_the_owner_as_documents(scene):
    name = scene.specify(surface=None, role="writer")
    scene.submit(scene.start(name), ["letter.md"], {"letter.md": b"Dear buyers" * 1000})
    scene.accept(name)
    assert scene.task(name).state is State.DONE
    assert [m.file_name for m in scene.messages() if m.blob] == ["letter.md"]
    assert not scene.buttons()
