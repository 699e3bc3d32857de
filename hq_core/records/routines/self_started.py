"""Which work HQ or an event began, and nobody has since come to want."""

from sqlalchemy import CTE, ColumnElement, exists, func, select, union_all
from sqlalchemy.orm import aliased

from hq_core.model.actors import OWNER
from hq_core.model.tasks import CLOSED, Edge, Event, Origin, State, Task
from hq_core.model.team import PRODUCER, Run, Seen
from hq_core.records.tasks.transitions import Move


def is_self_started() -> ColumnElement[bool]:
    own = _begun_by_hq()
    return Task.id.in_(select(own.c.id)) & Task.id.not_in(select(_wanted(own).c.id))


def _begun_by_hq() -> CTE:
    """Selects routines' turns, findings, events and a tact's own ideas, with their parts."""
    root, other, child = aliased(Task), aliased(Task), aliased(Task)
    prompted = (
        select(func.concat(PRODUCER, "-", Run.number))
        .join(Seen, Seen.run_id == Run.id)
        .join(other, other.id == Seen.task_id)
        .where(Seen.owed, other.origin.in_([Origin.OWNER, Origin.GOAL, Origin.FORGE]))
    )
    # A tact that had somebody's request in hand has made or changed it.
    was_asked_for = exists().where(Event.task_id == root.id, Event.actor.in_(prompted))
    own = root.origin.in_([Origin.ROUTINE, Origin.HQ]) & root.about_id.is_(None)
    own |= root.origin.in_([Origin.PRODUCER, Origin.EVENT]) & ~was_asked_for
    roots = select(root.id).where(root.parent_id.is_(None), root.state.not_in(CLOSED))
    tree = roots.where(own).cte(recursive=True)
    return tree.union(select(child.id).join(tree, child.parent_id == tree.c.id))


def _wanted(own: CTE) -> CTE:
    """Selects what other work waits for or the owner has acted on or added to, and all it needs."""
    own_ids, other, child = select(own.c.id), aliased(Task), aliased(Task)
    awaited = (
        select(Edge.blocker_id.label("id"))
        .join(other, other.id == Edge.task_id)
        .where(Edge.blocker_id.in_(own_ids), other.id.not_in(own_ids))
        .where(other.state.not_in([*CLOSED, State.BACKLOG]))
    )
    folded = exists().where(Event.task_id == other.id, Event.what == Move.FOLD.value.what)
    asked = select(other.about_id).where(
        other.about_id.in_(own_ids), other.origin == Origin.OWNER, folded
    )
    acted_on = select(Event.task_id).where(Event.task_id.in_(own_ids), Event.actor == OWNER.name)
    wanted = select(union_all(awaited, asked, acted_on).subquery().c.id).cte(recursive=True)
    waits = union_all(
        select(Edge.task_id.label("waiter"), Edge.blocker_id.label("id")),
        select(child.parent_id, child.id),
    ).subquery()
    return wanted.union(select(waits.c.id).join(wanted, waits.c.waiter == wanted.c.id))
