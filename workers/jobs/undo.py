"""Reverts a merge by the way that it came: the same queue, checks and pull request."""

from functools import partial

from hq_core.base.errors import Refused
from hq_core.model.actors import HQ
from hq_core.model.delivery import History, Operation, Snapshot, Submission
from hq_core.model.forges import Hosting
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.delivery.merge_records import title_of
from hq_core.records.delivery.operations import (
    SubmissionArguments,
    UndoArguments,
    controlled_operation,
)
from hq_core.records.delivery.packs import store_packs_ahead
from hq_core.records.delivery.snapshots import add_snapshot, work_of
from hq_core.records.delivery.work import Work
from hq_core.records.forges.pulls import pull_of, start_pull
from hq_core.rules.delivery.cancel_undo import offer_cancel_undo
from hq_core.rules.delivery.undos import (
    earlier_revert,
    record_undo,
    report_undo_blocked,
    undo_fails_checks,
)
from hq_core.rules.forges.description import public_title
from workers.base.job_context import JobContext
from workers.forges.api import NotYet
from workers.forges.lander import ChecksFailed, Lander, Result, run_operation
from workers.forges.pull_route import pull_route
from workers.forges.routes import PlainGit
from workers.git.bench import Bench
from workers.git.errors import Conflict, listed
from workers.git.mirror import Mirror
from workers.git.repository import is_ancestor
from workers.git.reverts import UNDO, revert
from workers.git.secret_scan import find_secrets
from workers.workspace.mirrors import fetch_base


def run(context: JobContext) -> None:
    run_operation(context, _attempt, report_undo_blocked)


def _attempt(context: JobContext) -> Result:
    try:
        return _undo(context)
    except NotYet as wait:
        with context.write(wake=False) as tx:
            offer_cancel_undo(tx, controlled_operation(tx, context.job.id), str(wait))
        raise
    except Conflict as found:
        raise Refused(
            f"Later changes to {listed(found.paths)} build on it: undo those first, "
            "or ask for it to be taken out as a new task."
        ) from None
    except ChecksFailed as failed:
        return partial(undo_fails_checks, commands=[each.command for each in failed.outcomes])


def _undo(context: JobContext) -> Result:
    with context.db.read() as tx:
        operation = controlled_operation(tx, context.job.id)
        task = tx.get_one(Task, operation.task_id)
        surface = surface_for(tx, operation)
        merge = tx.get_one(Operation, UndoArguments.of(operation).merge)
        title = UNDO + public_title(tx, task, title_of(merge, task))
        is_hosted = tx.get(Hosting, surface.id)
    mirror, base = fetch_base(context.db, context.settings, surface)
    body = f"This reverts {merge.result['after']}, the merge of HQ task {task.name}."
    snapshot_id, work = _revert(context, mirror, base, merge, f"{title}\n\n{body}")
    with Bench.open(context.scratch, mirror, work) as bench:
        waived = UndoArguments.of(operation).waived
        lander = Lander(context, operation, surface, mirror, title, waived)
        squashes = surface.history is History.SQUASH
        if not is_hosted:
            plain = PlainGit(bench, body=body) if squashes else PlainGit(bench, kept=work.tip)
            return lander.land(plain, base, record_undo)
        with context.db.read() as tx:
            pull = pull_of(tx, task, merge.id)
        if not pull:
            lander.require_passing(bench.combine(base, title))
            with context.write(wake=False) as tx:
                pull = start_pull(tx, task, merge.id)
        with pull_route(context, surface, bench, mirror, pull) as route:
            route.squashes = squashes
            if not pull.snapshot_id:
                route.push(work.tip, "")  # pushing the same commit twice does nothing
                route.offer(snapshot_id, title, body)
            return lander.land(route, base, record_undo)


def _revert(
    context: JobContext, mirror: Mirror, base: str, merge: Operation, message: str
) -> tuple[int, Work]:
    with context.db.read() as tx:
        if known := earlier_revert(tx, controlled_operation(tx, context.job.id)):
            return known, work_of(tx, tx.get_one(Snapshot, known))
    before, after = merge.result["before"], merge.result["after"]
    try:
        for commit in (before, after):
            mirror.ensure(commit)
        held = Work.none_on(base)
    except Refused:
        # A rebase has replaced the landing, and git has dropped it. The work is still in Postgres.
        with context.db.read() as tx:
            held = work_of(
                tx, tx.get_one(Submission, SubmissionArguments.of(merge).submission).snapshot
            )
        before, after = held.base, held.tip
    with Bench.open(context.scratch, mirror, held) as bench:
        work = revert(bench, before, after, base, message)
    if not mirror.location.path:
        _require_no_secret(context, mirror, work, before)
    store_packs_ahead(context.db, work.packs)
    with context.write(wake=False) as tx:
        operation, task = controlled_operation(tx, context.job.id), tx.get_one(Task, merge.task_id)
        own = task.snapshot_id
        snapshot = add_snapshot(tx, task, HQ.name, work)
        task.snapshot_id = own  # no role goes on from a revert
        operation.revert_id = snapshot.id
    return snapshot.id, work


def _require_no_secret(context: JobContext, mirror: Mirror, work: Work, before: str) -> None:
    """What a revert brings back is public already, unless the history was since rewritten."""
    with Bench.open(context.scratch, mirror, work) as bench:
        if is_ancestor(bench.git, before, work.base):
            return
        if secrets := find_secrets(bench, context.scratch):
            raise Refused(f"It would put a secret back into {secrets[0].path}: ask for a new task.")
