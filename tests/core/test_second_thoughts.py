"""The owner changes their mind, or the producer its plan, while work is under way."""

import pytest

from hq_core.base.errors import Refused
from hq_core.model.inbox import Kind, Words
from hq_core.model.tasks import State
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.records import find_task
from hq_core.rules.inbox.answers import ask_owner
from hq_core.rules.inbox.revisions import add_words
from hq_core.rules.steering import pauses, takeover
from hq_core.rules.team.fold import fold
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.rules.team.specification import create_task, specify
from hq_core.rules.team.tacts import acts_for_owner, refuse_past_follow_up
from tests.scene import PRODUCER, spec


def split(scene, parent):
    with scene.on(parent) as (tx, task):
        return create_task(tx, 1, PRODUCER, spec(), task).name


def ask(scene, name):
    with scene.on(name) as (tx, task):
        ask_owner(tx, task, PRODUCER, "Which colour?", ["Blue"])


def test_stopping_a_request_stops_its_parts_and_a_tapped_merge(scene):
    whole = scene.say()
    scene.accepted(split(scene, whole))
    scene.start(split(scene, whole))
    scene.tap("Merge")
    with scene.on(whole) as (tx, task):
        pauses.stop_task(tx, task)
    later = split(scene, whole)
    assert scene.claim("merge") is None
    assert [run.stop for run in scene.live_runs()] == ["now"]
    with scene.on(whole) as (tx, task):
        pauses.resume_task(tx, task)
    assert scene.start(later)


def test_words_folded_into_accepted_work_take_its_button_until_it_is_judged_again(scene):
    name = scene.accepted()
    with scene.on(scene.say("make it blue")) as (tx, typed):
        fold(tx, typed, find_task(tx, name), PRODUCER)
    assert not scene.buttons()
    assert scene.tact()[1] == [name]


def test_a_part_is_not_accepted_past_a_follow_up_on_the_whole_unless_that_waits(scene):
    whole = scene.say()
    part = scene.in_review(split(scene, whole))
    tact, _ = scene.tact()
    follow_up = scene.say("hm, not that", about=whole)
    with pytest.raises(Refused, match=follow_up), scene.on(part) as (tx, task):
        refuse_past_follow_up(tx, tact, task)
    ask(scene, follow_up)
    with scene.on(part) as (tx, task):
        assert refuse_past_follow_up(tx, tact, task) is None


def test_a_question_outlasts_the_run_and_its_answer_lets_the_producer_revise(scene):
    run = scene.start(name := scene.specify(surface=None))
    ask(scene, name)
    scene.submit(run)
    with pytest.raises(Refused, match="yet to answer"):
        scene.accept(name)
    scene.wait(seconds=1)
    scene.tap("Blue")
    tact, _ = scene.tact()
    with scene.on(name) as (tx, task):
        assert acts_for_owner(tx, tact, task)


def test_a_revision_keeps_the_surface_unless_it_names_none(scene):
    name = scene.specify(scene.specify(), surface=None)
    assert scene.task(name).surface_id
    assert scene.task(scene.specify(name, surface="")).surface_id is None


def test_work_is_not_dropped_by_a_split(scene):
    with pytest.raises(Refused, match="a split would drop"):
        split(scene, scene.in_review())


def test_handing_over_does_not_put_off_the_owners_retry_for_ever(scene):
    name = scene.specify()
    for _ in range(4):
        with scene.on(name) as (tx, task):
            takeover.hand_over(tx, task, PRODUCER, "coder", None, "Try again.")
        with scene.as_run(scene.start(name)) as (tx, run):
            end_incarnation(tx, run.id, Ending(Cause.FAILED, "it crashed"))
    assert (scene.task(name).state, list(scene.buttons())) == (State.OPEN, ["Retry"])


def is_for_owner(scene, tact, name):
    with scene.on(name) as (tx, task):
        return acts_for_owner(tx, tact, task)


def test_only_words_about_the_work_let_it_be_sent_back_with_no_round(scene):
    name, other = scene.in_review(), scene.in_review()
    loose = scene.say("what is the weather?")
    scene.say("make it blue", about=other)
    tact, batch = scene.tact()
    assert loose in batch
    assert not is_for_owner(scene, tact, name) and is_for_owner(scene, tact, other)
    scene.wait(seconds=1)
    with scene.on(loose) as (tx, typed):
        fold(tx, typed, find_task(tx, name), PRODUCER)
    assert is_for_owner(scene, tact, name)


def test_words_about_the_whole_count_for_its_part_until_that_is_revised(scene):
    whole = scene.say()
    part = scene.in_review(split(scene, whole))
    tact, _ = scene.tact()
    scene.wait(seconds=1)
    assert not is_for_owner(scene, tact, part)
    with scene.on(whole) as (tx, task):
        add_words(tx, task, [Words(kind=Kind.EDIT, text="and gift cards")], "and gift cards")
    assert is_for_owner(scene, tact, part)
    with scene.on(part) as (tx, task):
        specify(tx, task, PRODUCER, spec(), for_owner=True)
    assert not is_for_owner(scene, tact, part)
