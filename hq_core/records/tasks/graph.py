"""Blockers and children. A parent waits on its children, so both count as edges."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, select, update
from sqlalchemy.orm import aliased

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import CLOSED, Edge, State, Task, task_name

MOST_NAMED = 5

_IS_UNCLOSED_CHILD = (Task.parent_id == bindparam("task")) & Task.state.not_in(CLOSED)
_UNCLOSED_CHILDREN = select(Task).where(_IS_UNCLOSED_CHILD).order_by(Task.id)
_SOME_UNCLOSED_CHILDREN = select(Task.id).where(_IS_UNCLOSED_CHILD).limit(MOST_NAMED + 1)
_HAS_UNCLOSED_CHILD = select(exists().where(_IS_UNCLOSED_CHILD))
_BLOCKERS = (
    select(Task).join(Edge, Edge.blocker_id == Task.id).where(Edge.task_id == bindparam("task"))
)
_BLOCKERS_IN_ORDER = _BLOCKERS.order_by(Task.id)
DEPENDENTS = (
    select(Task)
    .join(Edge, Edge.task_id == Task.id)
    .where(Edge.blocker_id == bindparam("task"), Task.state.not_in(CLOSED))
    .order_by(Task.id)
)


def across_surfaces(blocker: type[Task], waiter: type[Task]) -> ColumnElement[bool]:
    """They are parts of one request, and the blocker's merge leaves the waiter's base as it is."""
    both = (blocker.parent_id == waiter.parent_id) & (blocker.surface_id != waiter.surface_id)
    return both.is_(True)


def is_unmet(blocker: type[Task], waiter: type[Task]) -> ColumnElement[bool]:
    is_far_enough = (blocker.state == State.ACCEPTED) & across_surfaces(blocker, waiter)
    return (blocker.state != State.DONE) & ~is_far_enough


@cache
def _unmet_blockers() -> Select[int]:
    """An alias sets up every table's mapping, so this is not built on import."""
    waiter = aliased(Task)
    edges = _BLOCKERS.with_only_columns(Task.id).join(waiter, waiter.id == Edge.task_id)
    return edges.where(is_unmet(Task, waiter)).limit(MOST_NAMED + 1)


def add_blocker(tx: Tx, task: Task, blocker: Task, *, is_turn: bool = False) -> None:
    if blocker.state is State.CANCELLED:
        raise Refused(f"{blocker.name} was cancelled, so {task.name} would wait for ever.")
    if would_wait_on(tx, blocker, task):
        raise Refused(f"{task.name} cannot wait for {blocker.name}, which waits for it.")
    tx.merge(Edge(task_id=task.id, blocker_id=blocker.id, is_turn=is_turn))
    recount(tx, Task.id == task.id)


def remove_blocker(tx: Tx, task: Task, blocker: Task) -> None:
    tx.execute(delete(Edge).filter_by(task_id=task.id, blocker_id=blocker.id))
    recount(tx, Task.id == task.id)


def release_rework_waiters(tx: Tx, task: Task) -> None:
    """Frees the tasks that waited only to be reworked after this one."""
    turns = delete(Edge).filter_by(blocker_id=task.id, is_turn=True).returning(Edge.task_id)
    if freed := tx.scalars(turns).all():
        recount(tx, Task.id.in_(freed))


def would_wait_on(tx: Tx, waiter: Task, target: Task) -> bool:
    tx.flush()
    return bool(tx.scalar(select(func.waits_on(waiter.id, target.id))))


def blockers_of(tx: Tx, task: Task) -> Sequence[Task]:
    return tx.scalars(_BLOCKERS_IN_ORDER, {"task": task.id}).all()


def dependents_of(tx: Tx, task: Task) -> Sequence[Task]:
    return tx.scalars(DEPENDENTS, {"task": task.id}).all()


def children_of(tx: Tx, task: Task, last: int | None = None) -> Sequence[Task]:
    newest = select(Task).filter_by(parent_id=task.id).order_by(Task.id.desc())
    return tx.scalars(newest.limit(last)).all()[::-1]


def unclosed_children(tx: Tx, task: Task) -> Sequence[Task]:
    return tx.scalars(_UNCLOSED_CHILDREN, {"task": task.id}).all()


def has_unclosed_child(tx: Tx, task: Task) -> bool:
    return bool(tx.scalar(_HAS_UNCLOSED_CHILD, {"task": task.id}))


def awaited_names(tx: Tx, task: Task) -> str:
    """The first few of its open parts or blockers. It can wait for thousands, so few are read."""
    if task.role is None and task.state is State.OPEN:
        others = _SOME_UNCLOSED_CHILDREN
    elif task.unmet:
        others = _unmet_blockers()
    else:
        return ""
    ids = sorted(tx.scalars(others, {"task": task.id}))
    return ", ".join([*map(task_name, ids[:MOST_NAMED]), *(["…"] if ids[MOST_NAMED:] else [])])


def with_parts(tx: Tx, task: Task) -> list[Task]:
    """The task and its unclosed parts, at any depth."""
    family = [task]
    for each in family:
        family += unclosed_children(tx, each)
    return family


def lineage_of(tx: Tx, task: Task) -> list[Task]:
    """From the whole request down to the task."""
    lineage = [task]
    while lineage[0].parent_id:
        lineage.insert(0, tx.get_one(Task, lineage[0].parent_id))
    return lineage


def recount_dependents(tx: Tx, blocker: Task) -> None:
    recount(tx, Task.id.in_(select(Edge.task_id).filter_by(blocker_id=blocker.id)))


def recount(tx: Tx, which: ColumnElement[bool]) -> None:
    """`unmet` is kept on the task so that finding ready work never walks the blocked."""
    blocker = aliased(Task)
    unmet = (
        select(func.count())
        .select_from(Edge)
        .join(blocker, blocker.id == Edge.blocker_id)
        .where(Edge.task_id == Task.id, is_unmet(blocker, Task))
    )
    tx.execute(update(Task).where(which).values(unmet=unmet.scalar_subquery()))
