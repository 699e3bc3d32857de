"""Scans accepted work for secrets, pushes it and opens its pull request. Safe to repeat."""

from dataclasses import dataclass
from functools import partial

from hq_core.base.errors import Unavailable
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.delivery import History, Operation, Stage, Submission, Surface
from hq_core.model.forges import Hosting, PullRequest
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.delivery.contributions import contributions_to
from hq_core.records.delivery.operations import (
    SubmissionArguments,
    begin_effect,
    controlled_operation,
    reset_effect,
    settle,
)
from hq_core.records.delivery.packs import store_packs_ahead
from hq_core.records.delivery.snapshots import add_snapshot, work_of
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.forges.pulls import mark_for_closing, poll_soon, pull_of, start_pull
from hq_core.rules.delivery import publication
from hq_core.rules.delivery.setbacks import (
    conflict_setback,
    harmless_secrets,
    secret_setback,
    send_back,
)
from hq_core.rules.forges.description import public_body, public_title
from hq_core.rules.forges.external_changes import adopt_external_commits
from workers.base.job_context import JobContext
from workers.forges.lander import Result, run_operation
from workers.forges.pull_route import PullRoute, pull_route
from workers.git import branches
from workers.git.bench import Bench
from workers.git.committer import Committer
from workers.git.errors import Conflict
from workers.git.mirror import Mirror
from workers.git.repository import bundled, is_ancestor, signature
from workers.git.secret_scan import find_secrets
from workers.git.squash import peoples_commits, squash
from workers.workspace.mirrors import fetch_base


def run(context: JobContext) -> None:
    run_operation(context, _publish, publication.record_publish_failure)


def _publish(context: JobContext) -> Result:
    with context.db.read() as tx:
        operation = controlled_operation(tx, context.job.id)
        task = tx.get_one(Task, operation.task_id)
        surface = surface_for(tx, operation)
        submission = tx.get_one(Submission, SubmissionArguments.of(operation).submission)
        work, is_hosted = work_of(tx, submission.snapshot), tx.get(Hosting, surface.id)
        snapshot_id, title = submission.snapshot_id, public_title(tx, task)
        wants_squash = surface.history is History.SQUASH and not _is_final(tx, task, submission)
        contributions = contributions_to(tx, task)
        allowed = harmless_secrets(tx, task) | publication.allowed_workflows(tx, task)
    mirror, base = fetch_base(context.db, context.settings, surface)
    if wants_squash:
        with Bench.open(context.scratch, mirror, work) as bench:
            if not bench.contained_in(base):
                # With plain git this commit is only scanned, as the landing makes a commit of its
                # own.
                committer = bench.owner if is_hosted else Committer(bench.git, signature())
                people = peoples_commits(bench.git, work, contributions, mirror.trunk_commit())
                work = bundled(bench.git, work.base, squash(committer, work, people, title))
                if is_hosted:
                    store_packs_ahead(context.db, work.packs)
    with context.write(wake=False) as tx:
        controlled_operation(tx, context.job.id)
        task, submission = tx.get_one(Task, task.id), tx.get_one(Submission, submission.id)
        if is_hosted and work.tip != submission.snapshot.tip:
            # Reviews, people's commits and the role's rework all build on what is pushed.
            submission.snapshot = add_snapshot(tx, task, HQ.name, work)
            snapshot_id = submission.snapshot.id
        body = public_body(tx, task, submission)
        pull = (pull_of(tx, task) or start_pull(tx, task)) if is_hosted else None
    with Bench.open(context.scratch, mirror, work) as bench:
        job = Publisher(context, mirror, bench, base, snapshot_id, title, body, allowed)
        if pull is None:
            return job.unsafe() or publication.record_scan_passed
        with pull_route(context, surface, bench, mirror, pull) as route:
            return job.publish(route)


def _is_final(tx: Tx, task: Task, submission: Submission) -> bool:
    """Whether HQ has squashed these commits already, or has offered them as they are."""
    pull = pull_of(tx, task)
    is_offered = pull is not None and pull.snapshot_id == submission.snapshot_id
    return is_offered or submission.snapshot.author == HQ.name


@dataclass(frozen=True)
class Publisher:
    context: JobContext
    mirror: Mirror
    bench: Bench
    base: str
    snapshot_id: int
    title: str
    body: str
    allowed: set[str]

    def publish(self, route: PullRoute) -> Result:
        pull, tip = route.pull, self.bench.work.tip
        if pull.number and not route.is_open():
            return partial(_defer_to_poll, pull.id)
        if not pull.number and self.bench.contained_in(self.base):
            return publication.record_scan_passed
        head = branches.head_of(self.mirror, pull.branch)
        if head and head != tip:
            branches.fetch_commit(self.bench, self.mirror, head)
        if head not in ("", pull.head, pull.pushing) and not self._holds(head):
            return self._adopt_external_commits(pull, head)
        if pull.theirs and not self._holds(pull.theirs):
            return partial(_start_new_pull, pull.id)
        if head != tip and (refusal := self.unsafe(head) or self._changes_ci(head)):
            return refusal
        with self.context.write(wake=False) as tx:
            begin_effect(tx, self.context.job.id)
        try:
            if head == tip:
                route.pushed(tip)
            else:
                route.push(tip, head)
            route.offer(self.snapshot_id, self.title, self.body)
        except Unavailable:
            # The wait can be an hour, and must not bar a cancel: whatever follows reads back.
            with self.context.write(wake=False) as tx:
                reset_effect(tx, self.context.job.id)
            raise
        return partial(publication.record_published, pull_id=pull.id)

    def unsafe(self, head: str = "") -> Result | None:
        """Work on a base that was rewritten would bring back what was dropped from it."""
        try:
            if not self.bench.contained_in(self.base):
                self.bench.tree_on(self.base)
        except Conflict as found:
            return partial(send_back, setback=conflict_setback(found.paths, found.commits))
        scanned = find_secrets(self.bench, self.context.scratch, f"{self.title}\n{self.body}", head)
        secrets = [each for each in scanned if each.digest not in self.allowed]
        return partial(send_back, setback=secret_setback(secrets)) if secrets else None

    def _changes_ci(self, head: str) -> Result | None:
        changed = branches.changed_workflows(self.bench, head)
        unseen = {path: mark for path, mark in changed.items() if mark not in self.allowed}
        return partial(publication.ask_about_workflows, changed=unseen) if unseen else None

    def _holds(self, commit: str) -> bool:
        git = self.bench.git
        is_here = not git("cat-file", "-e", commit, ok=(0, 1)).code
        return is_here and is_ancestor(git, commit, self.bench.work.tip)

    def _adopt_external_commits(self, pull: PullRequest, head: str) -> Result:
        """With no newer work of the role's, the person's branch is the work, even if rewritten."""
        replaces = pull.snapshot_id == self.snapshot_id
        work, conflicts = branches.merge_external_commits(
            self.bench, head, self.base, replaces=replaces
        )
        with self.context.db.read() as tx:
            recipe = recipe_of(tx.get_one(Surface, self.context.job.surface_id))
        with Bench.open(self.context.scratch, self.mirror, work) as bench:
            change = conflicts or bench.change(recipe)
        store_packs_ahead(self.context.db, work.packs)
        return partial(adopt_external_commits, pull_id=pull.id, head=head, work=work, change=change)


def _defer_to_poll(pull_id: int, tx: Tx, operation: Operation) -> None:
    settle(tx, operation, Stage.WITHDRAWN, reason="its pull request is no longer open")
    poll_soon(tx, tx.get_one(PullRequest, pull_id))


def _start_new_pull(pull_id: int, tx: Tx, operation: Operation) -> None:
    """The role rewrote a history that held a person's commits. They stay on the old branch."""
    settle(tx, operation, Stage.WITHDRAWN, reason="it would overwrite a person's commits")
    mark_for_closing(tx, tx.get_one(PullRequest, pull_id))
    publication.request_publishing(tx, tx.get_one(Task, operation.task_id))
