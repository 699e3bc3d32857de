"""The life of a run in the registry, from hire to end."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, func, insert, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task
from hq_core.model.team import Activity, EventKind, Run, RunState
from hq_core.records.jobs.endings import ending_named
from hq_core.records.jobs.leases import add_job, hold, release
from hq_core.records.team.roles import Role

# Carries a run's id: there is something for that run's job to look at.
RUN_NEWS = "hq_run"
LIVE = Run.ended_at.is_(None)
_LAST_NUMBER = select(func.max(Run.number)).where(Run.role == bindparam("role"))
_INCARNATION = select(Run).where(Run.task_id == bindparam("task"), LIVE)


def add_run(tx: Tx, goal_id: int, role: Role, model: str, about: Task | str) -> Run:
    """`about` is an incarnation's task, or the name of a tact's goal."""
    last = tx.scalar(_LAST_NUMBER, {"role": role.name})
    run = Run(
        goal_id=goal_id,
        role=role.name,
        number=(last or 0) + 1,
        role_version=role.version,
        model=model,
        state=RunState.HIRED,
        hired_at=tx.now,
    )
    if isinstance(about, Task):
        run.task_id, run.round, run.source_id = about.id, about.round, about.source_id
    tx.add(run)
    tx.flush()
    if isinstance(about, Task):
        label = f"{run.name} on {about.name}"
        job = add_job(tx, JobKind.INCARNATION, run.id, label, about.surface_id)
    else:
        job = add_job(tx, JobKind.TACT, run.id, f"{run.name} for {about}")
    run.job_id = job.id
    return run


def live_run(tx: Tx, job_id: int) -> Run:
    """Refuses a run that has been superseded."""
    return tx.get_one(Run, hold(tx, job_id).subject_id)


def incarnation_of(tx: Tx, task: Task) -> Run | None:
    return tx.scalar(_INCARNATION, {"task": task.id})


def end_run(tx: Tx, run: Run, state: RunState, reason: str = "") -> None:
    run.state, run.reason, run.ended_at = state, reason, tx.now
    if run.job_id:
        release(tx, run.job_id, ending_named(state, reason))


def find_run(tx: Tx, name: str) -> Run:
    role, _, number = name.rpartition("-")
    known = number.isascii() and number.isdigit() and len(number) < 19
    if known and (run := tx.scalar(select(Run).filter_by(role=role, number=int(number)))):
        return run
    raise Refused(f"There is no run {name!r}: take a name from `hq runs`.")


@dataclass(frozen=True)
class Event:
    kind: EventKind
    text: str
    tool: str = ""
    failed: bool = False


def archive(tx: Tx, run_id: int, events: Sequence[Event]) -> None:
    rows = [{"run_id": run_id, "at": tx.now, **vars(event)} for event in events]
    tx.execute(insert(Activity), rows)


def recent_activity(tx: Tx, run: Run, lines: int) -> Sequence[Activity]:
    newest = select(Activity).filter_by(run_id=run.id).order_by(Activity.id.desc()).limit(lines)
    return tx.scalars(newest).all()[::-1]
