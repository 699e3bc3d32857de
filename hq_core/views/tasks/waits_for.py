"""No task is stranded: each unclosed one outside the backlog can say what it waits for."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.budgets import Trouble
from hq_core.model.delivery import Stage
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind, Queue
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.model.team import Run
from hq_core.records.budgets.providers import provider_name
from hq_core.records.chat.questions import open_questions
from hq_core.records.delivery.operations import operations_of
from hq_core.records.delivery.proof import awaits_proof
from hq_core.records.delivery.review_files import awaits_preview
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.jobs.hosts import is_short_of_disk
from hq_core.records.tasks.graph import awaited_names
from hq_core.records.team.reviews import reviewer_at_work
from hq_core.records.team.runs import LIVE, incarnation_of
from hq_core.rules.budgets.admission import spent_budget_above, why_unhirable
from hq_core.rules.steering.phases import phase_of

PROVIDER_MESSAGE_CHARACTERS = 160


class WaitKind(StrEnum):
    RUN = "run"
    TIME = "time"
    TASK = "task"
    MONEY = "money"
    OUTAGE = "outage"  # a failing provider, or a low disk
    PRODUCER = "producer"
    OWNER = "owner"


@dataclass(frozen=True)
class Wait:
    """`key` names its phrase, which may use `who` (a role), `what`, `said` and `until`."""

    on: WaitKind
    key: str
    who: str = ""
    what: str = ""
    until: datetime | None = None
    said: str = ""


def waits_for(tx: Tx, task: Task) -> Wait | None:
    """None only for a closed task, or one in the backlog."""
    if task.state in (*CLOSED, State.BACKLOG):
        return None
    return _under_way(tx, task) or _held(tx, task) or _next_run(tx, task)


def _under_way(tx: Tx, task: Task) -> Wait | None:
    if task.controller == OWNER.name:
        return Wait(WaitKind.OWNER, "waits-taken")
    if task.state is State.WORKING and (run := incarnation_of(tx, task)):
        if failing := _failing_provider(tx, run.model):
            return failing
        if phase := phase_of(tx, run):
            return Wait(WaitKind.RUN, "waits-phase", run.role, phase.name, phase.checkpoint_at)
        return _low_disk(tx, Queue.INCARNATIONS) or Wait(WaitKind.RUN, "waits-start", run.role)
    for operation in operations_of(tx, task):
        is_tapped = operation.stage is not Stage.ASKED or operation.kind is JobKind.MERGE
        if operation.settled_at is None and is_tapped:
            return Wait(WaitKind.RUN, "waits-operation", what=operation.kind)
    return None


def _held(tx: Tx, task: Task) -> Wait | None:
    if any(question.holds for question in open_questions(tx, task)):
        return Wait(
            WaitKind.OWNER, "waits-merge" if task.state is State.ACCEPTED else "waits-answer"
        )
    if task.stopped:
        return Wait(WaitKind.OWNER, "waits-stopped")
    if task.state in (State.OPEN, State.REVIEW) and (blocked := waits_for_tasks(tx, task)):
        return blocked
    if task.state is State.REVIEW and (review := reviewer_at_work(tx, task)):
        return Wait(WaitKind.TASK, "waits-tasks", what=review.name)
    if task.not_before and task.not_before > tx.now:
        return Wait(
            WaitKind.TIME, "waits-retry" if task.failures else "waits-time", until=task.not_before
        )
    return None


def waits_for_tasks(tx: Tx, task: Task) -> Wait | None:
    names = awaited_names(tx, task)
    return Wait(WaitKind.TASK, "waits-tasks", what=names) if names else None


def _next_run(tx: Tx, task: Task) -> Wait:
    submission = submission_of(tx, task)
    if (
        task.state is State.REVIEW
        and submission
        and (submission.checked_at is None or awaits_proof(tx, task))
    ):
        return _low_disk(tx, Queue.CHECKS) or Wait(WaitKind.RUN, "waits-checks")
    if task.state is State.REVIEW and awaits_preview(tx, task):
        return _low_disk(tx, Queue.CHECKS) or Wait(WaitKind.RUN, "waits-preview")
    if task.state is State.ACCEPTED:
        return Wait(WaitKind.RUN, "waits-forge")
    if tx.get_one(Goal, task.goal_id).paused:
        return Wait(WaitKind.OWNER, "waits-paused")
    if unhirable := why_unhirable(tx, task):
        failing = _failing_provider(tx, unhirable.model) if unhirable.why == "provider" else None
        return failing or Wait(WaitKind.MONEY, f"waits-{unhirable.why}")
    if key := spent_budget_above(tx, task):
        return Wait(WaitKind.MONEY, key)
    if task.state is State.OPEN:
        return _low_disk(tx, Queue.INCARNATIONS) or Wait(
            WaitKind.RUN, "waits-worker", task.role or ""
        )
    tact = select(Run.model).where(Run.goal_id == task.goal_id, Run.task_id.is_(None), LIVE)
    if (model := tx.scalar(tact)) and (failing := _failing_provider(tx, model)):
        return failing
    return _low_disk(tx, Queue.TACTS) or Wait(WaitKind.PRODUCER, "waits-producer")


def _failing_provider(tx: Tx, model: str) -> Wait | None:
    """None once a probe has got through, though its reply may still be on the way."""
    trouble = tx.get(Trouble, provider_name(model))
    if trouble is None or not (trouble.stopped or trouble.until):
        return None
    message = one_line(trouble.message or trouble.kind, PROVIDER_MESSAGE_CHARACTERS)
    return Wait(WaitKind.OUTAGE, "waits-failing-provider", what=trouble.provider, said=message)


def _low_disk(tx: Tx, queue: Queue) -> Wait | None:
    return Wait(WaitKind.OUTAGE, "waits-disk") if is_short_of_disk(tx, queue) else None
