"""Lands accepted work. It reads back first, so it is safe to repeat."""

from functools import partial

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import History, Operation, Submission
from hq_core.model.forges import Hosting
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.delivery.contributions import contributions_to
from hq_core.records.delivery.operations import SubmissionArguments, controlled_operation
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.surfaces import is_remote, recipe_of
from hq_core.records.forges.pulls import poll_soon, pull_of
from hq_core.rules.delivery.freeze import outcomes_of
from hq_core.rules.delivery.merges import record_merge, report_merge_blocked
from hq_core.rules.delivery.publication import request_publishing
from hq_core.rules.delivery.setbacks import conflict_setback, failed_checks_setback, send_back
from hq_core.rules.forges.description import closing_body, public_title
from workers.base.job_context import JobContext
from workers.forges.lander import ChecksFailed, Lander, Result, run_operation
from workers.forges.pull_route import pull_route
from workers.forges.routes import PlainGit
from workers.git.bench import Bench
from workers.git.errors import Conflict
from workers.git.squash import peoples_commits, squash
from workers.workspace.mirrors import fetch_base


def run(context: JobContext) -> None:
    run_operation(context, _merge, _give_up)


def _merge(context: JobContext) -> Result:
    with context.db.read() as tx:
        operation = controlled_operation(tx, context.job.id)
        task = tx.get_one(Task, operation.task_id)
        surface = surface_for(tx, operation)
        submission = tx.get_one(Submission, SubmissionArguments.of(operation).submission)
        work, pull = work_of(tx, submission.snapshot), pull_of(tx, task)
        title = public_title(tx, task) if is_remote(surface) else f"{task.title} ({task.name})"
        body = closing_body(tx, task, submission)
        is_hosted = tx.get(Hosting, surface.id)
        contributions = contributions_to(tx, task)
    mirror, base = fetch_base(context.db, context.settings, surface)
    ran = tuple(outcome.command for outcome in outcomes_of(submission))
    has_passed = ran == recipe_of(surface).checks
    lander = Lander(context, operation, surface, mirror, title, submission.waived, has_passed)
    with Bench.open(context.scratch, mirror, work) as bench:
        keeps_all = surface.history is History.KEEP
        people = (
            set()
            if keeps_all
            else peoples_commits(bench.git, work, contributions, mirror.trunk_commit())
        )
        try:
            if pull and pull.snapshot_id == submission.snapshot_id:
                with pull_route(context, surface, bench, mirror, pull) as route:
                    route.squashes, route.last_body = not (keeps_all or people), body
                    return lander.land(route, base, record_merge)
            if is_hosted and not bench.landing_in(base):
                return _publish_first
            kept = work.tip if keeps_all else ""
            if people:
                kept = squash(bench.owner, work, people, title)
            return lander.land(PlainGit(bench, kept), base, record_merge)
        except Conflict as found:
            return partial(send_back, setback=conflict_setback(found.paths, found.commits))
        except ChecksFailed as failed:
            return partial(send_back, setback=failed_checks_setback(failed.outcomes))


def _publish_first(tx: Tx, operation: Operation) -> None:
    """Publishes work whose merge line was offered before the surface was linked to its forge."""
    request_publishing(tx, tx.get_one(Task, operation.task_id))
    report_merge_blocked(tx, operation, "It gets a pull request first, and then a new line.")


def _give_up(tx: Tx, operation: Operation, reason: str) -> None:
    """A poll follows at once, to reflect whatever has changed on the forge."""
    report_merge_blocked(tx, operation, reason)
    if pull := pull_of(tx, tx.get_one(Task, operation.task_id)):
        poll_soon(tx, pull)
