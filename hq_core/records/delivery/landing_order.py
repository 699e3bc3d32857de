"""Parts of one request on different surfaces: each starts on accepted work, and lands after it."""

from graphlib import TopologicalSorter

from sqlalchemy import select
from sqlalchemy.orm import aliased

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import CLOSED, Edge, State, Task
from hq_core.records.tasks.graph import across_surfaces

_Blocker = aliased(Task)
_OPEN_EDGES = (
    select(Task, _Blocker, across_surfaces(_Blocker, Task))
    .join(Edge, Edge.task_id == Task.id)
    .join(_Blocker, _Blocker.id == Edge.blocker_id)
    .where(Task.state.not_in(CLOSED), _Blocker.state.not_in(CLOSED))
    .order_by(Task.id, _Blocker.id)
)


def earlier_parts(tx: Tx, task: Task) -> list[Task]:
    """The parts on other surfaces that have yet to land before this one may."""
    edges = tx.execute(_OPEN_EDGES.where(Task.id == task.id)) if task.parent_id else ()
    return [blocker for _, blocker, is_across in edges if is_across]


def landing_group(tx: Tx, task: Task) -> list[Task]:
    """The parts that one button lands with this one, in order. Mostly that is the task alone.

    A part that is set aside, or waits for anything else, is left out with all that follow it:
    it may never be ready until the others have landed.
    """
    if task.parent_id is None:
        return [task]
    edges = tx.execute(_OPEN_EDGES.where(Task.parent_id == task.parent_id)).all()
    before: dict[Task, list[Task]] = {}
    for part, blocker, is_across in edges:
        if is_across:
            before.setdefault(part, []).append(blocker)
    held = {part for part, _, is_across in edges if not is_across}
    order = list(TopologicalSorter(before).static_order())
    groups: dict[Task, set[Task]] = {}
    for part in order:
        earlier = before.get(part, [])
        if part in held or part.stopped or part.state is State.BACKLOG:
            continue
        if all(each in groups for each in earlier):
            joined = {part}.union(*(groups[each] for each in earlier))
            groups |= dict.fromkeys(joined, joined)
    return [part for part in order if part in groups.get(task, ())] or [task]
