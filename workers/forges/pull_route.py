"""Work that reaches the base through a pull request. Each step reads back before it acts."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hq_core.base.errors import HQError, Refused, Unavailable
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting, PullRequest
from hq_core.model.tasks import CommentKind, Task
from hq_core.records.forges.types import Pull
from hq_core.records.tasks.records import add_comment, record
from hq_core.rules.delivery.merge_line import withdraw_line
from hq_core.rules.delivery.undos import Landing
from hq_core.rules.forges.external_changes import note_merge
from hq_core.rules.forges.feedback import file_feedback, record_feedback
from hq_core.rules.forges.readiness import obstacle_to
from workers.base.job_context import JobContext
from workers.forges.api import NotYet
from workers.forges.connect import forge_of
from workers.forges.forge import Behind, Forge
from workers.forges.pull_state import new_logs, read_pull_state
from workers.git import branches, pushes
from workers.git.bench import Bench, Combined
from workers.git.errors import BaseMoved
from workers.git.mirror import Mirror

CI_SECONDS = 2


class PullRoute:
    def __init__(
        self, context: JobContext, forge: Forge, bench: Bench, mirror: Mirror, pull: PullRequest
    ) -> None:
        self._context, self._forge, self._bench, self._mirror = context, forge, bench, mirror
        self.pull = pull
        self._there: Pull | None = None
        self.squashes = False  # if the repository allows it
        self.last_body = ""  # replaces its text just before the merge
        self._is_unchecked = False

    def is_open(self) -> bool:
        assert self.pull.number
        return self._forge.pull(self.pull.number).is_open

    def push(self, commit: str, expected: str) -> None:
        self._note(pushing=commit)
        self._bench.push(self.pull.branch, expected, commit)
        self.pushed(commit)

    def pushed(self, commit: str) -> None:
        with self._context.write(wake=False) as tx:
            self.pull = pull = tx.get_one(PullRequest, self.pull.id)
            if pull.head != commit:
                pull.head, pull.head_at = commit, tx.now
            pull.pushing = ""

    def offer(self, snapshot_id: int, title: str, body: str) -> None:
        """Opens the pull request, or brings its text up to date."""
        if self.pull.number:
            self._forge.edit_pull(self.pull.number, title=title, body=body)
        else:
            opened = self._forge.open_pull(self.pull.branch, self._mirror.branch, title, body)
            with self._context.write(wake=False) as tx:
                pull = tx.get_one(PullRequest, self.pull.id)
                task = tx.get_one(Task, pull.task_id)
                pull.number, pull.url = opened.number, opened.url
                record(tx, task, HQ, "pull request opened", opened.url)
                add_comment(tx, task, HQ, CommentKind.PULL_REQUEST, opened.url)
        self._note(snapshot_id=snapshot_id, clean_on="")

    def read_back(self, base: str) -> Landing | None:
        assert self.pull.number
        self._there = there = self._forge.pull(self.pull.number)
        return landing_of(self._bench, self._mirror, there) if there.merge_commit else None

    def require_ready(self) -> None:
        there, pull = self._there, self.pull
        assert there
        if not there.is_open:
            raise Refused("Its pull request was closed.")
        if there.head != pull.head:
            head = branches.head_of(self._mirror, pull.branch)
            if head not in (pull.head, pull.pushing) or not head:
                raise Refused(
                    "Its branch has changed, so the button no longer names what is there."
                )
            self.pushed(head)
        with self._context.db.read() as tx:
            bots = tx.get_one(Hosting, pull.surface_id).bots
        on_forge = read_pull_state(self._forge, self.pull, there, bots)
        logs = new_logs(self._forge, self.pull, on_forge.checks)
        with self._context.write() as tx:
            self.pull = pull = tx.get_one(PullRequest, pull.id)
            record_feedback(tx, pull, on_forge, logs)
            obstacle = obstacle_to(tx, pull, on_forge, self._mirror.branch)
            if obstacle and not obstacle.will_pass and not pull.undoes:
                withdraw_line(tx, tx.get_one(Task, pull.task_id))
            told = obstacle.told(tx) if obstacle else ""
        if obstacle:
            why = f"{told[0].upper()}{told[1:]}: {pull.url}"
            raise NotYet(why, CI_SECONDS) if obstacle.will_pass else Refused(why)

    def combine(self, base: str, title: str) -> Combined:
        """Makes a merge commit, which is pushed if the forge wants the branch up to date."""
        return self._bench.combine(base, title, self._bench.work.tip)

    def land(self, combined: Combined, title: str) -> Landing:
        there, base = self._there, combined.work.base
        assert there
        # A forge cannot be told which base to merge into, so this is as close as HQ can get.
        if self._mirror.fetch() != base:
            raise BaseMoved(f"{self._mirror.branch} has moved since the work was checked.")
        try:
            if there.is_behind:
                raise Behind("The branch is behind its base.")
            if self.last_body:
                self._forge.edit_pull(there.number, body=self.last_body)
            self._forge.merge(there.number, self.pull.head, title, squash=self.squashes)
        except Behind as behind:
            self.push(combined.work.tip, self.pull.head)
            raise NotYet(str(behind), CI_SECONDS) from None
        except HQError:
            if not self._forge.pull(there.number).merge_commit:
                raise
        if not (landing := self.read_back(base)):
            raise Unavailable("The forge does not show the merge yet: HQ will read it back.")
        tree = self._bench.git("rev-parse", f"{landing[1]}^{{tree}}").text
        self._is_unchecked = tree != combined.tree
        with suppress(HQError):
            pushes.push(
                self._bench.git, self._mirror.location, self.pull.branch, "", self.pull.head
            )
        return landing

    def note_landing(self, tx: Tx, landing: Landing) -> None:
        pull = tx.get_one(PullRequest, self.pull.id)
        note_merge(tx, pull, landing[1])
        if self._is_unchecked:
            file_feedback(tx, pull, "base_slipped")

    def _note(self, **facts: Any) -> None:
        with self._context.write(wake=False) as tx:
            self.pull = tx.get_one(PullRequest, self.pull.id)
            for name, value in facts.items():
                setattr(self.pull, name, value)


def landing_of(bench: Bench, mirror: Mirror, there: Pull) -> Landing:
    mirror.ensure(there.merge_commit)
    if there.head != bench.work.tip:
        branches.fetch_commit(bench, mirror, there.head)
    return branches.start_of(bench, there.head, there.merge_commit), there.merge_commit


@contextmanager
def pull_route(
    context: JobContext, surface: Surface, bench: Bench, mirror: Mirror, pull: PullRequest
) -> Iterator[PullRoute]:
    with context.db.read() as tx:
        hosting = tx.get_one(Hosting, surface.id)
    with forge_of(context.settings, surface, hosting) as forge:
        yield PullRoute(context, forge, bench, mirror, pull)
