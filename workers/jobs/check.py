"""Checks a frozen commit, and its base too when it fails."""

from hq_core.model.delivery import Submission
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.delivery.snapshots import work_of
from hq_core.rules.delivery.freeze import record_checks
from workers.base.job_context import JobContext
from workers.workspace.checks import check_base, check_work


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        submission = tx.get_one(Submission, context.job.subject_id)
        work = work_of(tx, submission.snapshot)
        surface = surface_for(tx, tx.get_one(Task, submission.task_id))
    outcomes = check_work(context, surface, work)
    passed = all(outcome.passed for outcome in outcomes)
    on_base = [] if passed else check_base(context, surface, work.base)
    with context.finish() as tx:
        record_checks(tx, tx.get_one(Submission, context.job.subject_id), outcomes, on_base)
