"""Which extra runs of the checks a change needs, and their jobs."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select

from hq_core.base.limits import PROOF_GRACE, PROOF_SLOWDOWN, PROOF_TRIES
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.delivery import Submission
from hq_core.model.jobs import Job, JobKind
from hq_core.model.proof import Laid, ProofRun
from hq_core.model.tasks import Task
from hq_core.records.delivery.changed_files import ChangedFile, PathKind, may_weaken, new_tests
from hq_core.records.delivery.linters import only_lints
from hq_core.records.delivery.proof import IS_WANTED, PENDING, RunResult
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.jobs.endings import UNWANTED, Cause, Ending
from hq_core.records.jobs.leases import add_job, has_live_job, release
from hq_core.records.tasks.records import record
from hq_core.rules.delivery.obsolete_checks import IS_AWAITED

_DUE = (
    select(ProofRun, Task)
    .select_from(Task)
    .join(Submission, IS_AWAITED & IS_WANTED)
    .join(ProofRun, PENDING)
    .where(~has_live_job(JobKind.PROOF, ProofRun.id))
    .order_by(ProofRun.id)
)
_UNDER_WAY = (
    select(Job.id, ProofRun, Submission, IS_AWAITED & IS_WANTED)
    .select_from(Job)
    .join(ProofRun, ProofRun.id == Job.subject_id)
    .join(Submission, Submission.id == ProofRun.submission_id)
    .join(Task, Task.id == Submission.task_id)
    .where(Job.kind == JobKind.PROOF, Job.ended_at.is_(None))
)


def checks_to_run(laid: Laid, files: Sequence[ChangedFile], recipe: Recipe) -> list[str]:
    """Empty if that run would show nothing. A linter runs only to try its old configuration."""
    kinds = {each.kind for each in files}
    tests = [check for check in recipe.checks if not only_lints(check)]
    if laid is Laid.NEW_TESTS:
        # Where only tests changed, the usual run is this very one.
        return tests if new_tests(files) and kinds != {PathKind.TEST} else []
    if PathKind.CHECK in kinds:
        return list(recipe.checks)
    return tests if may_weaken(files) else []


def plan_proof(tx: Tx, submission_id: int, files: Sequence[ChangedFile], recipe: Recipe) -> None:
    for laid in Laid:
        if checks_to_run(laid, files, recipe):
            tx.add(ProofRun(submission_id=submission_id, laid=laid))


def start_proofs(tx: Tx, _: Settings) -> None:
    for run, task in tx.execute(_DUE).all():
        run.started_at = None
        add_job(tx, JobKind.PROOF, run.id, f"try the {run.laid} of {task.name}", task.surface_id)


def end_idle_proofs(tx: Tx, _: Settings) -> None:
    """Ends the runs that nobody waits for, and those that hang, as a test of a hang does."""
    for job_id, run, submission, is_awaited in tx.execute(_UNDER_WAY).all():
        if not is_awaited:
            release(tx, job_id, UNWANTED)
        elif run.started_at and submission.checked_at:
            usual = timedelta(seconds=sum(each["seconds"] for each in submission.outcomes))
            since = max(run.started_at, submission.checked_at)
            if tx.now - since > PROOF_GRACE + PROOF_SLOWDOWN * usual:
                release(tx, job_id, UNWANTED)
                record_proof(tx, run, RunResult(problem="It ran far longer than the usual checks."))


def record_proof(tx: Tx, run: ProofRun, result: RunResult) -> None:
    run.ended_at, run.result = tx.now, result.model_dump()
    task = tx.get_one(Task, tx.get_one(Submission, run.submission_id).task_id)
    codes = "; ".join(f"{each.command} → exit {each.exit_code}" for each in result.outcomes)
    where = "base" if run.laid is Laid.NEW_TESTS else "change"
    record(tx, task, HQ, f"tried the {run.laid} on the {where}", codes or result.problem)


def proof_lost(tx: Tx, run_id: int, ending: Ending) -> None:
    """Work is judged without a proof that cannot be had, and everyone is told so."""
    run = tx.get_one(ProofRun, run_id)
    if ending.cause is not Cause.INTERRUPTED:
        run.failures += 1
    if run.failures >= PROOF_TRIES:
        record_proof(tx, run, RunResult(problem=ending.reason))
