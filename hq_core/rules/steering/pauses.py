"""The owner's brakes. They need no model, and keep the work."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.model.team import Stop
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.operations import withdraw_operations
from hq_core.records.goals.find_goal import active_goals, find_active_goal, find_goal
from hq_core.records.tasks.graph import release_rework_waiters, with_parts
from hq_core.records.tasks.records import TASK_NAME, find_task, record
from hq_core.records.team.stop_run import stop_incarnation


def stop_task(tx: Tx, task: Task) -> None:
    if task.state in CLOSED:
        raise Refused(phrase(tx, "stop-closed", task=task.name))
    for each in with_parts(tx, task):
        each.stopped = True
        record(tx, each, OWNER, "stopped")
        stop_incarnation(tx, each, Stop.NOW, "the owner stopped it")
        withdraw_operations(tx, each, JobKind.MERGE)
        release_rework_waiters(tx, each)


def resume_task(tx: Tx, task: Task) -> None:
    if not task.stopped:
        raise Refused(phrase(tx, "not-stopped", task=task.name))
    _resume(tx, [each for each in with_parts(tx, task) if each.stopped])


def _resume(tx: Tx, stopped: Sequence[Task]) -> None:
    for task in stopped:
        task.stopped = False
        record(tx, task, OWNER, "resumed")


def pause(tx: Tx, goal: Goal | None = None) -> None:
    """Pauses a goal, or all goals if none is given. Running commands reach their end first."""
    for each in _goals(tx, goal):
        each.paused = True
        for task in tx.scalars(select(Task).filter_by(goal_id=each.id, state=State.WORKING)).all():
            stop_incarnation(tx, task, Stop.AT_BOUNDARY, "the owner paused the work")


def resume(tx: Tx, goal: Goal | None = None) -> None:
    """Ends a pause, and also resumes the tasks that were stopped one by one."""
    for each in _goals(tx, goal):
        each.paused = False
        stopped = select(Task).where(Task.goal_id == each.id, Task.stopped)
        _resume(tx, tx.scalars(stopped).all())


def pause_named(tx: Tx, goal: str | None) -> None:
    pause(tx, find_goal(tx, goal) if goal else None)


def resume_named(tx: Tx, name: str | None) -> None:
    """Resumes the named task or goal, or everything if no name is given."""
    if name and TASK_NAME.fullmatch(name):
        resume_task(tx, find_task(tx, name))
    else:
        resume(tx, find_active_goal(tx, name) if name else None)


def _goals(tx: Tx, goal: Goal | None) -> Sequence[Goal]:
    return [goal] if goal else active_goals(tx)
