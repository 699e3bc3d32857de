"""Looks at a surface's pull requests that are due, and reflects what has happened to them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from hq_core.base.errors import Refused, Superseded
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Snapshot, Surface
from hq_core.model.forges import Hosting, PullRequest, Standing
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import on_branch
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.work import Work
from hq_core.records.forges.pulls import poll_later
from hq_core.records.forges.types import Pull
from hq_core.rules.delivery.setbacks import Setback, conflict_setback, rework
from hq_core.rules.forges import polls
from hq_core.rules.forges.external_changes import (
    is_on_offer,
    on_external_close,
    on_external_merge,
    on_external_push,
)
from hq_core.rules.forges.feedback import record_feedback
from hq_core.rules.forges.readiness import obstacle_to, offer_or_withhold
from workers.base.job_context import JobContext
from workers.forges.api import Throttled
from workers.forges.connect import forge_of
from workers.forges.forge import Forge
from workers.forges.pull_route import landing_of
from workers.forges.pull_state import new_logs, read_pull_state
from workers.git import branches
from workers.git.bench import Bench
from workers.git.errors import BranchGone, Conflict
from workers.git.mirror import Mirror
from workers.workspace.mirrors import fetch_base

News = Callable[[Tx, PullRequest], None]


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        surface = tx.get_one(Surface, context.job.subject_id)
        hosting, pulls = tx.get_one(Hosting, surface.id), polls.due_pulls(tx, surface.id)
    try:
        with forge_of(context.settings, surface, hosting) as forge:
            poll = Poll(
                context, forge, hosting, surface, *fetch_base(context.db, context.settings, surface)
            )
            for pull in pulls:
                poll.reflect(pull)
    except Throttled as throttled:
        with context.write(wake=False) as tx:
            polls.rest(tx, surface.id, timedelta(seconds=throttled.seconds))
    with context.finish():
        pass


@dataclass(frozen=True)
class Poll:
    context: JobContext
    forge: Forge
    hosting: Hosting
    surface: Surface
    mirror: Mirror
    base: str

    def reflect(self, seen: PullRequest) -> None:
        """Polls each pull request. One that cannot be read does not keep the others waiting."""
        try:
            news = self._at_base_of(seen)._news(seen)
        except Superseded:
            raise
        except Refused as refusal:
            with self.context.write(wake=False) as tx:
                polls.poll_failed(tx, [tx.get_one(PullRequest, seen.id)], str(refusal))
            return
        with self.context.write(wake=False) as tx:
            if pull := polls.pull_if_unchanged(tx, seen):
                pull.failures = 0
                news(tx, pull)
                poll_later(tx, pull)

    def _at_base_of(self, pull: PullRequest) -> "Poll":
        surface = on_branch(self.surface, pull.base_branch)
        if not surface.trunk:
            return self
        try:
            mirror, base = fetch_base(self.context.db, self.context.settings, surface)
        except BranchGone:
            if pull.standing is Standing.OPEN:
                raise
            return self  # closing it, or reading its checks, needs no branch
        return replace(self, mirror=mirror, base=base)

    def _news(self, pull: PullRequest) -> News:
        forge = self.forge
        if pull.standing is Standing.MERGED:
            checks = forge.checks(pull.head)
            return partial(
                polls.record_base_checks, checks=checks, logs=new_logs(forge, pull, checks)
            )
        is_closing = pull.standing is Standing.CLOSING
        if pull.number:
            there: Pull | None = forge.pull(pull.number)
        else:
            there = forge.find_pull(pull.branch, self.mirror.branch) if is_closing else None
        if there is None:
            return on_external_close if is_closing else _no_news
        if there.merge_commit:
            with Bench.open(self.context.scratch, self.mirror, self._work(pull)) as bench:
                return partial(on_external_merge, landing=landing_of(bench, self.mirror, there))
        is_elsewhere = there.is_open and there.head != pull.head
        head = branches.head_of(self.mirror, pull.branch) if is_elsewhere else pull.head
        if there.is_open and (is_closing or not head):
            forge.edit_pull(there.number, state="closed")
        if is_closing or not (there.is_open and head):
            return on_external_close
        return self._while_open(pull, there, is_moved=head != pull.head)

    def _while_open(self, seen: PullRequest, there: Pull, *, is_moved: bool) -> News:
        on_forge = read_pull_state(self.forge, seen, there, self.hosting.bots)
        logs = new_logs(self.forge, seen, on_forge.checks)
        with self.context.db.read() as tx:
            is_offered = is_on_offer(tx, seen)
        setback = self._conflict(seen) if is_offered and not is_moved else None

        def news(tx: Tx, pull: PullRequest) -> None:
            record_feedback(tx, pull, on_forge, logs)
            if not (is_offered and is_on_offer(tx, pull)):
                return
            if is_moved:
                on_external_push(tx, pull)
            elif setback:
                rework(tx, tx.get_one(Task, pull.task_id), setback)
            else:
                pull.clean_on = self.base
                offer_or_withhold(tx, pull, obstacle_to(tx, pull, on_forge, self.mirror.branch))

        return news

    def _conflict(self, pull: PullRequest) -> Setback | None:
        """Asks git about a conflict, as a forge's own answer is late and at times wrong."""
        if pull.clean_on == self.base:
            return None
        with Bench.open(self.context.scratch, self.mirror, self._work(pull)) as bench:
            try:
                if not bench.contained_in(self.base):
                    bench.tree_on(self.base)
            except Conflict as found:
                return conflict_setback(found.paths, found.commits)
        return None

    def _work(self, pull: PullRequest) -> Work:
        with self.context.db.read() as tx:
            snapshot = tx.get(Snapshot, pull.snapshot_id) if pull.snapshot_id else None
            return work_of(tx, snapshot) if snapshot else Work.none_on(self.base)


def _no_news(tx: Tx, pull: PullRequest) -> None:
    """The news of a pull request that has yet to be opened."""
