"""An outward effect has one controller and happens once, however often it is asked for."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel
from sqlalchemy import bindparam, select

from hq_core.base.errors import Refused, Superseded
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, Actor
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task, task_name
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.jobs.leases import add_job, hold, release
from hq_core.records.tasks.records import record

_UNSETTLED = select(Operation).where(Operation.settled_at.is_(None)).order_by(Operation.id)
_OF_TASK = select(Operation).filter_by(task_id=bindparam("task")).order_by(Operation.id)


class Arguments(BaseModel, defer_build=True):
    @classmethod
    def of(cls, operation: Operation) -> Self:
        return cls.model_validate(operation.arguments)


class SubmissionArguments(Arguments):
    """Of a merge, and of a publication."""

    submission: int | None


class MergeArguments(SubmissionArguments):
    after: Sequence[int] = ()  # the merges on other surfaces that must be done first


class UndoArguments(Arguments):
    merge: int
    waived: list[str]


def request_operation(
    tx: Tx,
    task: Task,
    actor: Actor,
    *,
    kind: JobKind,
    key: str,
    target: str,
    arguments: Arguments,
    verifier: str | None,
    stage: Stage = Stage.WAITING,
) -> tuple[Operation, bool]:
    """The operation, and whether it is new. A repeat of an old command is only recorded."""
    counts = Operation.stage.not_in([Stage.FAILED, Stage.WITHDRAWN])
    if known := tx.scalar(select(Operation).where(Operation.key == key, counts)):
        record(tx, task, actor, "repeated", f"{known.name}, which is {known.stage}")
        return known, False
    operation = Operation(
        kind=kind,
        key=key,
        target=target,
        task_id=task.id,
        surface_id=task.surface_id,
        base_branch=task.base_branch,
        arguments=arguments.model_dump(),
        stage=stage,
        asked_by=actor.name,
        verifier=verifier,
        at=tx.now,
    )
    tx.add(operation)
    tx.flush()
    record(tx, task, actor, f"asked to {kind}", operation.name)
    return operation, True


def start_operations(tx: Tx, _: Settings) -> None:
    """Each target serves its operations one at a time, in the order asked."""
    queue = [each for each in tx.scalars(_UNSETTLED) if each.stage is not Stage.ASKED]
    busy = {each.target for each in queue if each.job_id}
    for operation in queue:
        if operation.target not in busy and (operation.not_before or tx.now) <= tx.now:
            label = f"{operation.kind} {task_name(operation.task_id)}"
            operation.job_id = add_job(
                tx, operation.kind, operation.id, label, operation.surface_id
            ).id
            if operation.stage is Stage.WAITING:
                operation.stage = Stage.PREPARING
        busy.add(operation.target)


def jobs_at(tx: Tx, target: str) -> list[int]:
    return [job for job in tx.scalars(select(Operation.job_id).filter_by(target=target)) if job]


def controlled_operation(tx: Tx, job_id: int) -> Operation:
    operation = tx.get_one(Operation, hold(tx, job_id).subject_id)
    if operation.job_id != job_id:
        raise Superseded(f"{operation.name} is {operation.stage}, and no longer this job's.")
    return operation


def begin_effect(tx: Tx, job_id: int, **intent: Any) -> None:
    """The point of no return. `intent` is what a successor needs to read the result back."""
    operation = controlled_operation(tx, job_id)
    operation.stage, operation.result = Stage.ACTING, intent


def reset_effect(tx: Tx, job_id: int) -> None:
    """Notes that the effect did not happen, so the operation can be withdrawn again."""
    controlled_operation(tx, job_id).stage = Stage.PREPARING


def settle(tx: Tx, operation: Operation, stage: Stage, **result: Any) -> None:
    if operation.job_id:
        cause = Cause.INTERRUPTED if stage is Stage.WITHDRAWN else Cause.FAILED
        ending = Ending(cause, str(result.get("reason") or stage))
        release(tx, operation.job_id, None if stage is Stage.DONE else ending)
    operation.stage, operation.job_id, operation.settled_at = stage, None, tx.now
    operation.result = operation.result | result
    task = tx.get_one(Task, operation.task_id)
    detail = f"{operation.name} {result.get('reason', '')}".strip()
    record(tx, task, HQ, f"{operation.kind} {stage}", detail)


def operations_of(tx: Tx, task: Task) -> Sequence[Operation]:
    return tx.scalars(_OF_TASK, {"task": task.id}).all()


def withdraw_operations(tx: Tx, task: Task, kind: JobKind | None = None) -> None:
    """Withdraws the task's operations that have not reached their point of no return.

    An undo is about an earlier merge and not the work at hand, so it goes only when it is named.
    """
    for operation in operations_of(tx, task):
        if operation.kind != kind and (kind or operation.kind == JobKind.UNDO):
            continue
        if operation.stage is Stage.ACTING:
            raise Refused(f"It is too late: the {operation.kind} of {task.name} is under way.")
        if operation.settled_at is None:
            settle(tx, operation, Stage.WITHDRAWN)
