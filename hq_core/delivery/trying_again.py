"""Operations that read back before they act, and so may be tried again."""

from collections.abc import Callable
from datetime import timedelta

from hq_core.delivery.tables import Operation, Stage
from hq_core.jobs.endings import Cause, Ending
from hq_core.jobs.leases import release
from hq_core.storage.database import Tx
from hq_core.tasks.retries import PAUSES

LONGEST_WAIT = timedelta(hours=2)

GiveUp = Callable[[Tx, Operation, str], None]


def recover(give_up: GiveUp, tx: Tx, operation_id: int, ending: Ending) -> None:
    operation = tx.get_one(Operation, operation_id)
    if operation.settled_at:
        return
    _let_go(tx, operation)
    if ending.cause is Cause.INTERRUPTED:
        return
    operation.failures += 1
    if operation.failures <= len(PAUSES):
        operation.not_before = tx.now + PAUSES[operation.failures - 1]
    else:
        give_up(tx, operation, ending.reason)


def postpone(tx: Tx, operation: Operation, give_up: GiveUp, reason: str, pause: timedelta) -> None:
    """It keeps its place in the queue, and holds no worker meanwhile."""
    if "waits_since" not in operation.arguments:
        operation.arguments = operation.arguments | {"waits_since": tx.now.timestamp()}
    waited = timedelta(seconds=tx.now.timestamp() - operation.arguments["waits_since"])
    if waited > LONGEST_WAIT:
        give_up(tx, operation, reason)
        return
    _let_go(tx, operation)
    operation.not_before = tx.now + max(pause, min(waited / 10, timedelta(minutes=1)))


def _let_go(tx: Tx, operation: Operation) -> None:
    if operation.job_id:
        release(tx, operation.job_id)
    operation.job_id = None
    if operation.stage is Stage.PREPARING:
        operation.stage = Stage.WAITING
