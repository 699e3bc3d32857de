"""Random use of the graph. Whatever happens, a willing team and owner can finish everything."""

import random
from contextlib import suppress

import pytest
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.model.actors import OWNER
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.chat.questions import open_questions
from hq_core.records.delivery import operations
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.graph import add_blocker
from hq_core.records.team.runs import incarnation_of
from hq_core.rules.delivery import acceptance, merges
from hq_core.rules.inbox.answers import answer, ask_owner
from hq_core.rules.steering import pauses
from hq_core.rules.tasks import close
from hq_core.rules.team import fold, incarnations, specification
from hq_core.views.tasks.waits_for import WaitKind, waits_for
from hq_core.wiring.buttons import choose
from tests.scene import PRODUCER, spec


def all_tasks(tx):
    return tx.scalars(select(Task).order_by(Task.id)).all()


def asks(tx, task):
    if run := incarnation_of(tx, task):
        incarnations.ask_question(tx, run, "Which?")
        incarnations.close_incarnation(tx, run, "asked")


def crashes(tx, task):
    if run := incarnation_of(tx, task):
        incarnations.end_incarnation(tx, run.id, Ending(Cause.FAILED, "it crashed"))


MISCHIEF = [
    lambda tx, a, b: specification.specify(tx, a, PRODUCER, spec(blocked_by=[b.name])),
    lambda tx, a, b: specification.specify(tx, a, PRODUCER, spec(outcome="New."), for_owner=True),
    lambda tx, a, b: specification.create_task(tx, 1, PRODUCER, spec(), a),
    lambda tx, a, b: specification.create_task(tx, 1, PRODUCER, spec(blocked_by=[b.name]), a),
    lambda tx, a, b: add_blocker(tx, a, b),
    lambda tx, a, b: fold.fold(tx, a, b, PRODUCER),
    lambda tx, a, b: close.cancel(tx, a, OWNER),
    lambda tx, a, b: acceptance.return_task(tx, a, PRODUCER, "More.", "Because."),
    lambda tx, a, b: ask_owner(tx, a, PRODUCER, "Sure?", ["Yes"]),
    lambda tx, a, b: pauses.stop_task(tx, a),
    lambda tx, a, b: asks(tx, a),
    lambda tx, a, b: crashes(tx, a),
]


def help_along(scene, name):
    """Gives the task whatever it says that it waits for."""
    with scene.on(name) as (tx, task):
        wait = waits_for(tx, task)
        if wait is None or wait.on in (WaitKind.TASK, WaitKind.TIME):
            return
        if wait.on is WaitKind.OWNER:
            if task.stopped:
                pauses.resume_task(tx, task)
            for question in open_questions(tx, task)[:1]:
                choose(tx, question, question.options[0][0])
            return
        if task.state is State.INBOX:
            answer(tx, task, PRODUCER, "Noted.")
            return
    if wait.on is WaitKind.PRODUCER:
        scene.accept(name)
    elif wait.key == "waits-checks":
        scene.check()
    elif task.state is State.ACCEPTED:
        if job := scene.claim("merge"):
            with scene.db.write() as tx:
                merges.record_merge(
                    tx, operations.controlled_operation(tx, job.id), ("a" * 40, "b" * 40)
                )
    elif run := scene.start(name):
        scene.submit(run)


@pytest.mark.parametrize("seed", range(4))
def test_no_task_is_stranded(scene, seed):
    dice, scene.slots = random.Random(seed), 100
    for _ in range(3):
        scene.say(), scene.specify()
    for _ in range(70):
        with scene.db.read() as tx:
            names = [task.name for task in all_tasks(tx)]
        name, other = dice.choice(names), dice.choice(names)
        if dice.random() < 0.4:
            help_along(scene, name)
            continue
        with suppress(Refused), scene.on(name) as (tx, task):
            dice.choice(MISCHIEF)(tx, task, tx.get(Task, int(other[1:])))
    for _ in range(60):
        scene.wait(minutes=2)
        with scene.db.read() as tx:
            left = {t.name: waits_for(tx, t) for t in all_tasks(tx) if t.state not in CLOSED}
        if not left:
            break
        for name in left:
            help_along(scene, name)
    assert left == {}
