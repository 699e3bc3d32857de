"""A run that waits for a tap makes the call itself, as its connection holds the server's state."""

from sqlalchemy import update

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import Job, JobKind
from hq_core.model.team import Run
from hq_core.records.delivery.operations import start_operations
from hq_core.records.jobs.leases import LEASE, claim


def reserve(tx: Tx, operation: Operation) -> None:
    """Keeps other workers off the call. This lapses by itself, as the run may die."""
    operation.not_before = tx.now + LEASE


def end_reservations(tx: Tx, run_id: int) -> None:
    """The run has ended, so any worker may make the calls that it waited for."""
    calls = update(Operation).filter_by(kind=JobKind.MCP_CALL, settled_at=None, failures=0)
    tx.execute(calls.filter_by(task_id=tx.get_one(Run, run_id).task_id).values(not_before=None))


def needs_attention(tx: Tx, operation: Operation) -> bool:
    """Whether the call was tapped, or its reservation is due to be renewed."""
    is_due = (operation.not_before or tx.now) < tx.now + LEASE / 2
    return operation.stage is Stage.WAITING or (operation.stage is Stage.ASKED and is_due)


def take_or_reserve(tx: Tx, settings: Settings, operation: Operation, host: str) -> Job | None:
    """The call's job, once it is tapped and no earlier call to its server is left."""
    operation.not_before = None
    start_operations(tx, settings)
    if operation.job_id:
        return claim(tx, operation.job_id, host)
    reserve(tx, operation)
    return None
