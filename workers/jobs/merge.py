"""Lands accepted work. It reads back first, so it is safe to repeat."""

from collections.abc import Callable
from functools import partial

from hq_core.delivery.freeze import outcomes_of
from hq_core.delivery.merging import held_up, merged, send_back
from hq_core.delivery.operations import begin_again, begin_effect, controlled
from hq_core.delivery.snapshots import work_of
from hq_core.delivery.surfaces import recipe_of
from hq_core.delivery.tables import Operation, Submission, Surface
from hq_core.errors import Refused, Superseded
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from workers.checking import check_work
from workers.git.bench import BaseMoved, Bench, Conflict
from workers.jobs.context import JobContext
from workers.mirrors import mirror_of

TRIES = 5

Result = Callable[[Tx, Operation], None]


def run(context: JobContext) -> None:
    try:
        result = _land(context)
    except Superseded:
        raise
    except Conflict as conflict:
        result = partial(send_back, conflicts=conflict.paths)
    except Refused as refusal:
        result = partial(held_up, reason=str(refusal))
    with context.finish() as tx:
        result(tx, controlled(tx, context.job.id))


def _land(context: JobContext) -> Result:
    with context.db.read() as tx:
        operation = controlled(tx, context.job.id)
        task = tx.get_one(Task, operation.task_id)
        surface = tx.get_one(Surface, operation.surface_id)
        submission = tx.get_one(Submission, operation.arguments["submission"])
        work = work_of(tx, submission.snapshot)
    mirror, checks = mirror_of(context.settings, surface), recipe_of(surface).checks
    same_checks = tuple(outcome.command for outcome in outcomes_of(submission)) == checks
    with Bench.open(context.scratch, mirror, work) as bench:
        for _ in range(TRIES):
            base = mirror.fetch()
            if base != work.base and bench.contained_in(base):
                return partial(merged, landing=bench.landing_in(base) or (work.base, work.tip))
            combined = bench.combine(base, f"{task.title} ({task.name})")
            if checks and not (combined.same_tree and same_checks):
                outcomes = check_work(context, surface, combined.work)
                failed = [
                    o for o in outcomes if not o.passed and o.command not in submission.waived
                ]
                if failed:
                    return partial(send_back, failed=failed)
            with context.write(wake=False) as tx:
                begin_effect(tx, context.job.id)
            try:
                bench.land(combined)
            except BaseMoved:
                with context.write(wake=False) as tx:
                    begin_again(tx, context.job.id)
            else:
                return partial(merged, landing=(base, combined.work.tip))
    raise Refused(f"{surface.branch} moved {TRIES} times while HQ was checking the merge.")
