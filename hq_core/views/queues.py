"""The queues as Postgres has them. Redis only delivers, and knows neither waits nor outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import ColumnElement, case, func, select, true

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Stage
from hq_core.model.goals import Goal
from hq_core.model.jobs import Job, Queue
from hq_core.model.lanes import Lane
from hq_core.model.tasks import task_name
from hq_core.model.team import Run
from hq_core.records.goals.find_goal import active_goals
from hq_core.records.jobs.endings import Cause
from hq_core.records.jobs.hosts import present_hosts
from hq_core.records.jobs.leases import HELD, WAITING
from hq_core.views.board.view import cards_in, counts_of_goals


class Status(StrEnum):
    """RQ's names."""

    QUEUED = "queued"
    STARTED = "started"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELED = "canceled"


_CONDITIONS = {
    Status.QUEUED: WAITING,
    Status.STARTED: HELD,
    Status.FINISHED: Job.ended_at.is_not(None) & Job.cause.is_(None),
    Status.FAILED: Job.cause.in_([Cause.FAILED, Cause.OUTAGE]),
    Status.CANCELED: Job.cause.in_([Cause.INTERRUPTED, Cause.EXHAUSTED]),
}
_STATUS = case(*((holds, each.value) for each, holds in _CONDITIONS.items())).label("status")
_AWAITS_ITS_TURN = select(Operation).where(
    Operation.settled_at.is_(None), Operation.job_id.is_(None), Operation.stage != Stage.ASKED
)


@dataclass(frozen=True)
class Entry:
    """A job, or work that gets one as soon as there is room for it."""

    name: str
    description: str
    queue: Queue
    status: Status
    created_at: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    reason: str | None = None
    run: str | None = None
    task: str | None = None  # only of work that has no job yet


@dataclass(frozen=True)
class Worker:
    host: str
    pid: int
    queue: str
    job: Entry | None


def queue_sizes(tx: Tx) -> dict[Queue, dict[Status, int]]:
    sizes = {queue: dict.fromkeys(Status, 0) for queue in Queue}
    jobs = select(Job.queue, _STATUS, func.count()).group_by(Job.queue, _STATUS)
    for queue, status, count in tx.execute(jobs):
        sizes[queue][Status(status)] = count
    sizes[Queue.INCARNATIONS][Status.QUEUED] += sum(ready for _, ready in _ready(tx))
    sizes[Queue.OPERATIONS][Status.QUEUED] += len(tx.scalars(_AWAITS_ITS_TURN).all())
    return sizes


def entries_in(tx: Tx, queue: Queue, status: Status, most: int, skip: int = 0) -> list[Entry]:
    """The oldest job is first, and work that has no job yet is last."""
    entries = [*_jobs(tx, (Job.queue == queue) & _CONDITIONS[status]).values()]
    if (queue, status) == (Queue.OPERATIONS, Status.QUEUED):
        for each in tx.scalars(_AWAITS_ITS_TURN.order_by(Operation.id)):
            task = task_name(each.task_id)
            what = f"{each.kind} {task}: waits for {'a retry' if each.not_before else 'its turn'}"
            entries.append(Entry(each.name, what, queue, status, each.at, task=task))
    entries, skip = entries[skip : skip + most], max(0, skip - len(entries))
    for goal, ready in _ready(tx) if (queue, status) == (Queue.INCARNATIONS, Status.QUEUED) else ():
        if skip < ready and len(entries) < most:
            for card in cards_in(tx, goal, Lane.READY, most - len(entries), skip):
                what = f"{one_line(card.title, 80)}: {card.waits}"
                entries.append(Entry(card.id, what, queue, status, card.since, task=card.id))
        skip = max(0, skip - ready)
    return entries


def find_job(tx: Tx, name: str) -> Entry | None:
    return next((each for each in _jobs(tx, true()).values() if each.name == name), None)


def live_workers(tx: Tx) -> list[Worker]:
    held = select(Job.id, Job.host, Job.pid).where(HELD).order_by(Job.id)
    entries = _jobs(tx, HELD)
    jobs = {(host, pid): entries.get(job_id) for job_id, host, pid in tx.execute(held)}
    return [
        Worker(host.name, pid, queue, jobs.get((host.name, pid)))
        for host in present_hosts(tx)
        for queue, pid in host.workers or ()
    ]


def _ready(tx: Tx) -> Sequence[tuple[Goal, int]]:
    counts = counts_of_goals(tx, active_goals(tx))
    return [(goal, each.lanes[Lane.READY]) for goal, each in counts]


def _jobs(tx: Tx, which: ColumnElement[bool]) -> dict[int, Entry]:
    """By id. There are few, as ended jobs are soon forgotten."""
    jobs = select(Job, Run, _STATUS).outerjoin(Run, Run.job_id == Job.id).where(which)
    return {
        job.id: Entry(
            name=run.name if run else f"{job.kind}-{job.id}",
            # A run that works through a batch has moved on from the task in its job's label.
            description=f"{run.name} on {task_name(run.task_id)}"
            if run and run.task_id
            else job.label,
            queue=job.queue,
            status=Status(status),
            created_at=job.created_at,
            started_at=job.started_at,
            ended_at=job.ended_at,
            reason=job.reason,
            run=run.name if run else None,
        )
        for job, run, status in tx.execute(jobs.order_by(Job.id))
    }
