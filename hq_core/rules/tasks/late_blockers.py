"""A blocker also holds a task whose work has begun, however it came to be unmet.

It may be added, inherited in a fold, or reopened. A role stops, work in review gets no verdict,
and accepted work loses its button, until the blocker is done.
"""

from sqlalchemy import exists, select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import State, Task
from hq_core.model.team import Run, Stop
from hq_core.records.delivery.operations import withdraw_operations
from hq_core.records.tasks.graph import awaited_names
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.runs import LIVE
from hq_core.records.team.stop_run import stop_incarnation

_HAS_ROLE_AT_WORK = exists().where(Run.task_id == Task.id, LIVE, Run.stop.is_(None))
_IS_LANDING = exists().where(Operation.task_id == Task.id, Operation.stage == Stage.ACTING)
_GOING_ON = select(Task).where(
    Task.state.in_([State.WORKING, State.ACCEPTED]),
    Task.unmet > 0,
    _HAS_ROLE_AT_WORK | ((Task.state == State.ACCEPTED) & ~_IS_LANDING),
)


def hold_blocked_work(tx: Tx, _: Settings) -> None:
    for task in tx.scalars(_GOING_ON).all():
        reason = f"it waits for {awaited_names(tx, task)}"
        if task.state is State.WORKING:
            stop_incarnation(tx, task, Stop.AT_BOUNDARY, reason)
        else:
            withdraw_operations(tx, task)
            move(tx, task, Move.RECONSIDER, HQ, reason)
