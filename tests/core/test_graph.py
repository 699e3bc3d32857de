import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from hq_core.base.errors import Refused
from hq_core.model.actors import OWNER, Actor, Who
from hq_core.model.tasks import State
from hq_core.records.tasks.graph import add_blocker, blockers_of
from hq_core.records.tasks.records import find_task
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.inbox.answers import answer
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.fold import fold
from hq_core.rules.team.specification import create_task
from hq_core.views.tasks.task_list import task_rows
from tests.scene import PRODUCER, spec


def child(scene, parent, covers=None, **changes):
    with scene.on(parent) as (tx, task):
        parts = spec(surface=None, **changes)
        return create_task(tx, task.goal_id, PRODUCER, parts, task, covers).name


def deliver(scene, name):
    scene.submit(scene.start(name))
    scene.accept(name)


@pytest.mark.parametrize("change", ["UPDATE words SET text = 'x'", "DELETE FROM words"])
def test_postgres_never_changes_the_owners_words(scene, change):
    scene.say()
    with pytest.raises(IntegrityError, match="never changed"), scene.db.write() as tx:
        tx.execute(text(change))


@pytest.mark.parametrize("how", [Move.SPECIFY, Move.ANSWER, Move.ACCEPT, Move.DELIVER, Move.FOLD])
@pytest.mark.parametrize("who", [Who.ROLE, Who.OWNER, Who.HQ])
def test_only_the_producer_specifies_accepts_and_closes(scene, how, who):
    with pytest.raises(Refused, match=f"by the {who}"), scene.on(scene.say()) as (tx, task):
        move(tx, task, how, Actor(who, "someone"))


def test_the_producer_cannot_give_work_to_itself_or_the_web_a_surface(scene):
    with pytest.raises(Refused, match="nobody accepts their own"):
        scene.specify(role="producer")
    with pytest.raises(Refused, match="open web"):
        scene.specify(role="researcher")


def test_a_cycle_is_refused_also_through_a_parent(scene):
    parent = scene.say()
    part = child(scene, parent)
    later = scene.specify(blocked_by=[parent])
    for waiter, blocker in ((part, later), (part, parent), (part, part)):
        with pytest.raises(Refused, match="waits for it"), scene.on(waiter) as (tx, task):
            add_blocker(tx, task, find_task(tx, blocker))


def test_postgres_refuses_a_cycle_made_by_two_edits_at_once(scene):
    scene.specify(), scene.specify()
    both_open = threading.Barrier(2)

    def link(pair):
        try:
            with psycopg.connect(scene.db.url) as connection:
                connection.execute("SELECT 1")
                both_open.wait()
                connection.execute("INSERT INTO edges VALUES (%s, %s)", pair)
                connection.execute("SELECT pg_sleep(0.05)")
        except psycopg.errors.CheckViolation:
            return "refused"
        return "linked"

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(link, [(1, 2), (2, 1)])) == ["linked", "refused"]


def test_a_task_is_hired_only_once_its_blocker_is_done(scene):
    first = scene.specify(surface=None)
    second = scene.specify(blocked_by=[first])
    assert scene.start(second) is None
    deliver(scene, first)
    assert scene.start(second)


def test_the_most_urgent_task_takes_the_one_free_worker(scene):
    scene.slots = 1
    scene.specify()
    urgent = scene.specify(priority=0)
    scene.dispatch()
    assert [run.task_id for run in scene.live_runs()] == [scene.task(urgent).id]


def test_a_split_request_is_judged_whole_when_its_last_part_closes(scene):
    parent = scene.say("Fix  the cards and write to buyers")
    parts = [child(scene, parent, "fix the cards"), child(scene, parent)]
    with pytest.raises(Refused, match="quote them"):
        child(scene, parent, "paint the shop")
    deliver(scene, parts[0])
    assert scene.task(parent).state is State.OPEN
    deliver(scene, parts[1])
    assert scene.task(parent).state is State.REVIEW
    deliver(scene, child(scene, parent))
    assert scene.task(parent).round == 1
    scene.accept(parent)
    assert scene.messages()[-1].text.startswith(f"{parent} is done")


def test_cancelling_takes_the_parts_and_warns_about_those_that_waited(scene):
    parent = scene.say()
    part = child(scene, parent)
    waiter = scene.specify(blocked_by=[part])
    scene.start(part)
    with scene.on(parent) as (tx, task):
        cancel(tx, task, PRODUCER, "It is no longer needed.")
    assert scene.task(part).state is State.CANCELLED
    assert scene.live_runs()[0].stop == "now"
    assert "no longer needed" in scene.messages()[-1].text
    assert scene.start(waiter) is None
    (notice,) = scene.tact()[1]
    with scene.on(notice) as (tx, task):
        answer(tx, task, PRODUCER, "Go on without it.")
    assert scene.start(waiter)


def test_words_are_not_lost_by_folding_them_into_what_was_folded(scene):
    first, second, third = (scene.say(text) for text in ("cards fail", "Visa too", "and Amex"))
    with scene.on(second) as (tx, folded):
        fold(tx, folded, find_task(tx, first), PRODUCER)
        for name in (first, third):
            with pytest.raises(Refused, match=f"belongs to {first}"):
                fold(tx, find_task(tx, name), folded, PRODUCER)


def test_folding_moves_words_and_edges_to_the_survivor(scene):
    survivor, twin = scene.specify(scene.say("cards fail")), scene.say("no card works")
    waiter = scene.specify(blocked_by=[twin])
    with scene.on(twin) as (tx, task):
        fold(tx, task, find_task(tx, survivor), PRODUCER)
        assert task_rows(tx)[0]["words"] == ["cards fail", "no card works"]
        assert [each.name for each in blockers_of(tx, find_task(tx, waiter))] == [survivor]
    assert scene.start(waiter) is None


def test_a_closed_task_cannot_be_cancelled(scene):
    deliver(scene, name := scene.specify(surface=None))
    with pytest.raises(Refused, match="is in done"), scene.on(name) as (tx, task):
        cancel(tx, task, OWNER)


def test_a_request_waits_again_when_one_of_its_parts_is_reopened(scene):
    deliver(scene, part := child(scene, parent := scene.say()))
    with scene.on(part) as (tx, task):
        move(tx, task, Move.REOPEN, PRODUCER)
    assert scene.task(parent).state is State.OPEN
    deliver(scene, part)
    assert scene.task(parent).state is State.REVIEW
