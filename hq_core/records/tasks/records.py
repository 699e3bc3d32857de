"""Making a task, finding it, and writing in its history and comments."""

import re
from collections.abc import Sequence

from sqlalchemy import bindparam, select

from hq_core.base.errors import Refused
from hq_core.base.limits import TITLE_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import Actor
from hq_core.model.tasks import Comment, CommentKind, Event, Origin, State, Task
from hq_core.records.chat.language import phrase

# A Russian keyboard has a T of its own.
TASK_NAME = re.compile(r"[TtТт]?([0-9]{1,18})")
_COMMENTS = select(Comment).filter_by(task_id=bindparam("task")).order_by(Comment.id)


def file_task(
    tx: Tx,
    goal_id: int,
    origin: Origin,
    actor: Actor,
    title: str,
    *,
    body: str = "",
    about: Task | None = None,
) -> Task:
    task = draft_task(tx, goal_id, origin, title)
    task.body = body
    if about:
        task.about_id, task.priority = about.id, about.priority
        if origin is not Origin.OWNER:
            task.source_id = about.source_id
    file_drafts(tx, actor, [task])
    return task


def draft_task(tx: Tx, goal_id: int, origin: Origin, title: str) -> Task:
    """Everything that comes in starts as a task in `inbox`."""
    return Task(
        goal_id=goal_id,
        state=State.INBOX,
        origin=origin,
        title=one_line(title, TITLE_CHARACTERS),
        created_at=tx.now,
        moved_at=tx.now,
    )


def file_drafts(tx: Tx, actor: Actor, tasks: Sequence[Task]) -> None:
    tx.add_all(tasks)
    tx.flush()
    for task in tasks:
        record(tx, task, actor, "filed", state=State.INBOX)


def find_task(tx: Tx, name: str, goal_id: int | None = None) -> Task:
    number = TASK_NAME.fullmatch(name.strip())
    task = tx.get(Task, int(number[1])) if number else None
    if task is None or goal_id not in (None, task.goal_id):
        raise Refused(phrase(tx, "task-unknown", name=repr(one_line(name, 40))))
    return task


def record(
    tx: Tx, task: Task, actor: Actor, what: str, detail: str = "", state: State | None = None
) -> None:
    tx.add(
        Event(task_id=task.id, actor=actor.name, what=what, detail=detail, state=state, at=tx.now)
    )


def add_comment(
    tx: Tx, task: Task, actor: Actor, kind: CommentKind, text: str, from_goal: str | None = None
) -> None:
    """The next incarnation and the producer's review read all of a task's comments."""
    tx.add(
        Comment(
            task_id=task.id, author=actor.name, kind=kind, text=text, at=tx.now, from_goal=from_goal
        )
    )


def comments_of(tx: Tx, task: Task) -> Sequence[Comment]:
    return tx.scalars(_COMMENTS, {"task": task.id}).all()


def history_of(tx: Tx, task: Task) -> Sequence[Event]:
    return tx.scalars(select(Event).filter_by(task_id=task.id).order_by(Event.id)).all()
