"""Putting a task in the backlog, for good or until a date."""

from datetime import datetime

from sqlalchemy import delete, select

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import NOW, Tx
from hq_core.model.actors import HQ, Actor
from hq_core.model.goals import Deferral
from hq_core.model.routines import IS_AWAY
from hq_core.model.tasks import CommentKind, Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.goals.dates import local_text, spoken_time
from hq_core.records.tasks.graph import dependents_of, unclosed_children
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move, move

_DUE = (
    select(Deferral)
    .join(Task, Task.id == Deferral.task_id)
    .where(Deferral.until <= NOW, (Task.origin == Origin.OWNER) | ~IS_AWAY)
    .limit(100)
)


def defer(tx: Tx, task: Task, producer: Actor, until: datetime | None, why: str) -> None:
    if unclosed_children(tx, task):
        raise Refused(f"{task.name} was split: defer its parts.")
    if task.origin in (Origin.ROLE, Origin.HQ) and (waiting := dependents_of(tx, task)):
        raise Refused(f"{waiting[0].name} waits for {task.name}: answer it, or defer that task.")
    when = spoken_time(tx, until) if until else ""
    detail = f"until {local_text(tx, until)}" if until else "with no date"
    if task.state is State.BACKLOG:
        record(tx, task, producer, Move.DEFER.value.what, detail)
    else:
        move(tx, task, Move.DEFER, producer, detail)
    add_comment(tx, task, producer, CommentKind.DEFERRAL, f"Deferred {detail}: {why}")
    tx.execute(delete(Deferral).filter_by(task_id=task.id))
    if until:
        tx.add(Deferral(task_id=task.id, until=until))
    if _is_for_owner(tx, task):
        key, title = "deferred-until" if until else "deferred", task.title
        say(tx, phrase(tx, key, task=task.name, title=title, until=when, why=why), task)


def recall_due(tx: Tx, _: Settings) -> None:
    for deferral in tx.scalars(_DUE, tx.at).all():
        task = tx.get_one(Task, deferral.task_id)
        tx.delete(deferral)
        if task.state is State.BACKLOG:
            move(tx, task, Move.RECALL, HQ, "its date has come")


def _is_for_owner(tx: Tx, task: Task) -> bool:
    while task.origin is not Origin.OWNER and task.parent_id:
        task = tx.get_one(Task, task.parent_id)
    return task.origin is Origin.OWNER
