from datetime import timedelta

import pytest
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from hq_core.base.errors import Refused, Superseded
from hq_core.model.jobs import Job
from hq_core.model.tasks import State
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.records import find_task
from hq_core.records.team.roles import find_role
from hq_core.records.team.runs import add_run
from hq_core.rules.inbox.answers import answer, ask_owner
from hq_core.rules.team import incarnations
from hq_core.rules.team.fold import fold
from hq_core.rules.team.tacts import BATCH, end_tact, mark_seen, task_to_decide
from hq_core.views.runs import run_rows
from hq_core.wiring.dispatch import REST, rest
from tests.scene import PRODUCER

CRASH = Ending(Cause.FAILED, "it crashed")


def end(scene, run, ending=CRASH):
    with scene.db.write() as tx:
        (incarnations.end_incarnation if run.task_id else end_tact)(tx, run.id, ending)


def test_no_run_starts_unless_something_needs_one(scene):
    scene.accepted()
    scene.wait(hours=1)
    assert scene.live_runs() == []


def test_postgres_allows_one_live_tact_and_one_live_incarnation(scene):
    name = scene.specify()
    scene.start(name), scene.say(), scene.tact()
    for about in ("main", scene.task(name)):
        with pytest.raises(IntegrityError, match="runs_one_live"), scene.db.write() as tx:
            add_run(tx, 1, find_role(tx, 1, "coder"), "any", about)


def test_a_run_whose_lease_ran_out_is_replaced_and_cannot_write(scene):
    first = scene.start(name := scene.specify())
    scene.wait(seconds=11, workers_live=False)
    with pytest.raises(Superseded):
        scene.submit(first)
    scene.wait(seconds=5)
    assert scene.start(name).name == "coder-2"


def test_time_asleep_counts_against_no_lease(scene):
    run = scene.start(scene.specify())
    scene.now += timedelta(hours=8)
    scene.dispatch()
    scene.submit(run)
    assert scene.task("T1").state is State.REVIEW


def test_the_dispatchers_rest_is_not_taken_for_sleep(scene):
    scene.start(scene.specify())
    with scene.db.write() as tx:
        rest(tx)
    scene.now += REST + timedelta(seconds=1)
    scene.dispatch()
    assert scene.task("T1").failures == 1


def test_ended_jobs_are_forgotten_and_their_runs_kept(scene):
    scene.accepted()
    working = scene.start(scene.specify())
    scene.wait(minutes=6)
    with scene.db.read() as tx:
        assert tx.scalars(select(Job.id)).all() == [working.job_id]
        assert [run["state"] for run in run_rows(tx) if run["task"] == "T1"] == ["submitted"]


def test_a_tact_is_handed_a_bounded_batch_with_the_urgent_first(scene):
    names = [scene.say() for _ in range(BATCH + 5)]
    with scene.on(names[-1]) as (_, task):
        task.priority = 0
    assert scene.tact()[1] == [names[-1], *names[: BATCH - 1]]


def test_a_decision_on_words_that_changed_is_refused_until_they_are_seen(scene):
    name = scene.say()
    tact, _ = scene.tact()
    late = scene.say("and refunds too", about=name)
    with scene.as_run(tact) as (tx, live):
        for unseen in (name, late):
            with pytest.raises(Refused, match="show_task"):
                task_to_decide(tx, live, unseen)
        mark_seen(tx, live, scene.task(name))
        assert task_to_decide(tx, live, name).name == name


def test_one_bad_message_parks_only_itself_after_three_more_tries(scene):
    bad, good = scene.say("bad"), scene.say("good")
    end(scene, scene.tact()[0])
    tries = []
    for _ in range(100):
        scene.wait(seconds=1)
        tact, batch = scene.tact()
        if batch == [good]:
            with scene.on(good) as (tx, task):
                answer(tx, task, PRODUCER, "Noted.")
        elif batch:
            assert batch == [bad]
            tries.append(scene.now)
        if tact:
            end(scene, tact)
    assert len(tries) == 3
    assert tries[2] - tries[1] > tries[1] - tries[0]
    assert scene.task(good).state is State.DONE
    assert scene.messages()[-1].text == "T1 is stuck (bad): it crashed"
    scene.tap("Retry")
    assert scene.tact()[1] == [bad]


def test_runs_that_leave_nothing_are_reported_and_then_parked(scene):
    name = scene.specify()
    for _ in range(4):
        end(scene, scene.start(name))
        scene.wait(minutes=2)
    assert scene.start(name) is None
    assert list(scene.buttons()) == ["Retry"]
    assert "left no comment" in scene.task("T2").title
    assert scene.task(name).round == 0


def test_a_run_that_left_a_comment_uses_no_retry_but_not_for_ever(scene):
    name = scene.specify()
    for _ in range(incarnations.REBIRTHS):
        run = scene.start(name)
        with scene.as_run(run) as (tx, live):
            incarnations.comment(tx, live, "A little further.")
        end(scene, run)
        assert scene.task(name).failures == 0
    assert scene.start(name) is None
    assert list(scene.buttons()) == ["Retry"]


def test_an_interruption_costs_no_retry(scene):
    name = scene.specify()
    for _ in range(6):
        end(scene, scene.start(name), Ending(Cause.INTERRUPTED, "HQ was restarted"))
    assert scene.start(name).name == "coder-7"


def test_three_questions_go_to_the_producer_and_the_fourth_to_the_owner(scene):
    name = scene.specify()
    for number in range(4):
        with scene.as_run(scene.start(name)) as (tx, live):
            incarnations.ask_question(tx, live, f"Which provider, {number}?")
            incarnations.close_incarnation(tx, live, "asked")
        assert scene.start(name) is None
        if number < 3:
            with scene.on(f"T{number + 2}") as (tx, item):
                answer(tx, item, PRODUCER, "The present one.")
    assert [m.text for m in scene.messages()] == ["T1: Which provider, 3?"]
    scene.tap("Let it decide")
    assert scene.start(name)
    assert scene.task(name).failures == 0


def test_a_question_holds_its_item_until_the_owner_answers(scene):
    name = scene.say("make it better")
    tact, _ = scene.tact()
    with scene.on(name) as (tx, task):
        ask_owner(tx, task, PRODUCER, "Which page?", ["Home", "Checkout"])
    end(scene, tact, None)
    scene.wait(hours=1)
    assert scene.tact() == (None, [])
    scene.tap("Checkout")
    assert scene.tact()[1] == [name]
    assert scene.task(name).failures == 0


def test_an_answer_typed_as_a_new_message_frees_the_task_once_it_is_folded_in(scene):
    name = scene.say("make it better")
    with scene.on(name) as (tx, task):
        ask_owner(tx, task, PRODUCER, "Which page?", [])
    with scene.on(scene.say("the checkout")) as (tx, typed):
        fold(tx, typed, find_task(tx, name), PRODUCER)
    assert scene.tact()[1] == [name]
