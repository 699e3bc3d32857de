"""Tasks that conflict in the same files are reworked one at a time.

Reworked together, all but the first to land would conflict again.
"""

from sqlalchemy import exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.tasks import Event, State, Task
from hq_core.records.tasks.graph import add_blocker, blockers_of, would_wait_on
from hq_core.records.tasks.records import history_of

CONFLICTED = "conflicted"  # in a task's history, with the landings of HQ's own that caused it
UNDER_WAY = (State.OPEN, State.WORKING, State.REVIEW, State.ACCEPTED)


def wait_for_turn(tx: Tx, task: Task) -> list[Task]:
    """Makes the task wait for those that are already being reworked, and returns them."""
    paths = set(tx.get_one(Submission, task.submission_id).paths)
    has_conflicted = exists().where(Event.task_id == Task.id, Event.what == CONFLICTED)
    others = (
        select(Task, Submission.paths)
        .join(Submission, Submission.id == Task.submission_id)
        .where(Task.surface_id == task.surface_id, Task.state.in_(UNDER_WAY))
        .where(~Task.stopped, has_conflicted)
        .order_by(Task.id)
    )
    ahead = [
        other
        for other, its_paths in tx.execute(others).all()
        if paths.intersection(its_paths)
        and _is_being_reworked(tx, other)
        and not would_wait_on(tx, other, task)
    ]
    for other in set(ahead).difference(blockers_of(tx, task)):
        add_blocker(tx, task, other, is_turn=True)
    return ahead


def _is_being_reworked(tx: Tx, task: Task) -> bool:
    """A conflict from before the task's last merge does not count: the task was reopened since."""
    marks = (
        e for e in reversed(history_of(tx, task)) if e.what == CONFLICTED or e.state is State.DONE
    )
    return next(marks).what == CONFLICTED
