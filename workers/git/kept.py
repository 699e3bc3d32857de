"""A repository that HQ keeps in Postgres, and this host's copy of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.records.delivery.kept import keep, kept_commits
from hq_core.records.delivery.packs import Pack, store_packs_ahead
from hq_core.records.delivery.work import LARGE_FILES_REF, Work
from workers.base.git_command import ANY_EXIT, Git
from workers.git.errors import BaseMoved
from workers.git.mirror import Mirror
from workers.git.repository import add_packs, init_repository, is_ancestor

KEPT_BRANCH = "main"
# What was pushed to the copy would be in no backup, and the next landing would drop it.
NO_PUSH = """#!/bin/sh
echo "HQ keeps this project. To push to it, first run: hq surface publish NAME URL" >&2
exit 1
"""


class KeptMirror(Mirror):
    """Its location is a bare copy, which is brought up to date before each fetch."""

    def __init__(self, folder: Path, settings: Settings, kept_as: str, branch: str) -> None:
        self.copy = folder.absolute().with_name("kept.git")
        self._settings, self._kept_as = settings, kept_as
        super().__init__(folder, str(self.copy), branch)

    def fetch(self) -> str:
        with self._writing(), self._database() as db:
            self._update_copy(db)
        return super().fetch()

    def land(self, bench: Git, work: Work) -> None:
        """Doing it again, after a lost reply, does nothing."""
        if LARGE_FILES_REF in work.refs:
            raise Refused("HQ keeps no Git LFS files: publish the project to a forge first.")
        with self._database() as db:
            store_packs_ahead(db, work.packs)
            with db.write(wake=False) as tx:
                keep(tx, self._kept_as, work)
        if not is_ancestor(bench, work.tip, self.fetch()):
            raise BaseMoved(
                f"{self.branch} has moved since the work was checked: combine and check it again."
            )

    def _update_copy(self, db: Database) -> None:
        git, ref = Git(self.copy), f"refs/heads/{KEPT_BRANCH}"
        if not (self.copy / ref).exists():
            init_repository(self.copy)
            (self.copy / "HEAD").write_text(f"ref: {ref}\n")
            (hook := self.copy / "hooks/pre-receive").write_text(NO_PUSH)
            hook.chmod(0o755)
        with db.read() as tx:
            commits = [
                (each.commit, [Pack.stored(tx, entry) for entry in each.packs])
                for each in kept_commits(tx, self._kept_as)
            ]
        if not commits:
            raise Unavailable(f"{self._kept_as} has just been published: try again.")
        known = git("rev-parse", "--verify", "--quiet", ref, ok=ANY_EXIT).text
        if new := list(takewhile(lambda each: each[0] != known, reversed(commits))):
            add_packs(git, [pack for _, packs in reversed(new) for pack in packs])
            (self.copy / f"{ref}.lock").unlink(missing_ok=True)  # left by a killed process
            git("update-ref", ref, commits[-1][0])

    @contextmanager
    def _database(self) -> Iterator[Database]:
        db = Database(self._settings.database_url.get_secret_value())
        try:
            yield db
        finally:
            db.engine.dispose()
