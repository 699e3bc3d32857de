"""Trying an operation again, which is safe if it reads back first or has not begun."""

from collections.abc import Callable
from datetime import timedelta

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Stage
from hq_core.records.jobs.endings import DIED, Cause, Ending
from hq_core.records.jobs.leases import release
from hq_core.records.tasks.retries import next_try

LONGEST_WAIT = timedelta(hours=2)
MOST_DEATHS = 6  # by then it is the operation that kills its workers

GiveUp = Callable[[Tx, Operation, str], None]


def recover(give_up: GiveUp, tx: Tx, operation_id: int, ending: Ending) -> None:
    operation = tx.get_one(Operation, operation_id)
    if operation.settled_at:
        return
    _let_go(tx, operation, ending)
    if ending.cause is Cause.INTERRUPTED:
        return
    if ending == DIED:
        # Nothing has refused it, so it and its queue wait for nothing, and its retries stay whole.
        operation.deaths += 1
        if operation.deaths >= MOST_DEATHS:
            give_up(tx, operation, f"{ending.reason} {operation.deaths} times")
        return
    count_operation_failure(tx, operation, give_up, ending.reason)


def recover_once_only(
    unknown: GiveUp, give_up: GiveUp, tx: Tx, operation_id: int, ending: Ending
) -> None:
    """An effect that cannot be read back is tried again only if it had not begun."""
    operation = tx.get_one(Operation, operation_id)
    if operation.stage is Stage.ACTING:
        unknown(tx, operation, ending.reason)
    elif operation.stage is Stage.PREPARING:
        operation.stage, operation.job_id = Stage.WAITING, None
        if ending.cause is not Cause.INTERRUPTED:
            count_operation_failure(tx, operation, give_up, ending.reason)
        if ending == DIED:  # which no pause would help
            operation.not_before = None


def count_operation_failure(tx: Tx, operation: Operation, give_up: GiveUp, reason: str) -> None:
    operation.failures += 1
    if retry_at := next_try(tx, operation.failures):
        operation.not_before = retry_at
    else:
        give_up(tx, operation, reason)


def postpone(tx: Tx, operation: Operation, give_up: GiveUp, reason: str, pause: timedelta) -> None:
    """It keeps its place in the queue, and holds no worker meanwhile."""
    operation.waits_since = operation.waits_since or tx.now
    waited = tx.now - operation.waits_since
    if waited > LONGEST_WAIT:
        give_up(tx, operation, reason)
        return
    _let_go(tx, operation, Ending(Cause.INTERRUPTED, reason))
    operation.not_before = tx.now + max(pause, min(waited / 10, timedelta(minutes=1)))


def _let_go(tx: Tx, operation: Operation, ending: Ending) -> None:
    if operation.job_id:
        release(tx, operation.job_id, ending)
    operation.job_id = None
    if operation.stage is Stage.PREPARING:
        operation.stage = Stage.WAITING
