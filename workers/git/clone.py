"""A private clone for one run. It has no remote, and borrows the mirror's objects read-only."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from hq_core.base import limits
from hq_core.base.errors import Refused, Unavailable
from hq_core.records.delivery.work import Work
from workers.base.git_command import NO_CONFIG, Git, as_text, git_error
from workers.git import lfs, submodules
from workers.git.checkout import lay_out
from workers.git.mirror import Mirror
from workers.git.refs import write_ref
from workers.git.repository import borrow, init_repository
from workers.git.snapshot import MIRROR_OBJECTS, PORTABLE_INDEX, SnapshotRepository, read_plain
from workers.sandbox.box import WORKSPACE, Box, Mount

MERGE_SCRIPT = Path(__file__).with_name("merge_in.sh")


@dataclass
class Clone:
    """Mount `path` at WORKSPACE, and then `mounts`. Removing the folder given to `make` ends it."""

    path: Path
    mounts: tuple[Mount, ...]
    keeper: SnapshotRepository
    _start: Work
    warnings: set[str] = field(default_factory=set)  # what its role has been told of it

    @classmethod
    def make(
        cls,
        folder: Path,
        mirror: Mirror | None,
        base: str,
        branch: str,
        author: str,
        work: Work | None = None,
    ) -> Self:
        """With `work` the clone stands on that work's own base, until `merge_in`."""
        work = work or Work.none_on(base)
        path = folder.absolute() / "files"
        if path.exists():
            raise Refused(f"{folder} already holds a clone: give each clone a folder of its own.")
        keeper = SnapshotRepository(
            path.with_name("keeper"), path, mirror, author, branch, work, work.base, []
        )
        if mirror:
            mirror.ensure(work.base)
        own = path / ".git"
        try:
            init_repository(own, mirror.folder if mirror else None, bare=False)
            with (own / "config").open("a") as config:
                config.write(f"{PORTABLE_INDEX}[user]\nname = {_quoted(author)}\n")
                config.write("email = hq@hq.invalid\n")
            if mirror:
                mirror.share_tags(own)
                write_ref(own, f"refs/remotes/origin/{mirror.branch}", work.base)
                if trunk := mirror.trunk_commit():
                    write_ref(own, f"refs/remotes/origin/{mirror.trunk}", trunk)
            tree, keeper.parents = lay_out(Git(path), mirror, branch, work)
            if (own / "lfs").exists():
                keeper.large_files = True
                with (own / "config").open("a") as config:
                    config.write(lfs.FILTER)
            keeper.lay()
            if tree:
                keeper.remember(work.tip, tree, keeper.parents)
            if (own / "index").exists():
                shutil.copy2(own / "index", keeper.folder)
            mounts = keeper.mounts
            if mirror:
                filled = submodules.fill(path, Git(path), mirror, work.base, work.tip)
                for name, module in filled.items():
                    # No snapshot could carry a change to another repository, so none can be made.
                    mounts += (Mount(module, f"{WORKSPACE}/{module.relative_to(path)}"),)
                    Git(path)("config", f"submodule.{name}.update", "none")
                borrow(own, MIRROR_OBJECTS)
        except BaseException:
            for made in (path, keeper.folder):
                shutil.rmtree(made, ignore_errors=True)
            raise
        return cls(path, mounts, keeper, work)

    @property
    def base(self) -> str:
        return self.keeper.base

    def snapshot(self, message: str) -> Work:
        """Everything in the clone but what git ignores and what the keeper keeps out."""
        return self.keeper.snapshot(message)

    def merge_in(self, new_base: str) -> list[str]:
        """Merges a moved base, before the agent starts. Returns the paths left in conflict."""
        mirror = self.keeper.mirror
        if not mirror or new_base == self.base:
            return []
        mirror.ensure(new_base)
        if self.keeper.large_files:
            lfs.fetch(mirror, new_base)
        with tempfile.TemporaryDirectory(dir=self.path.parent) as name:
            out = Path(name)
            mounts = (Mount(self.path, WORKSPACE, True), Mount(out, "/hq-git/out", True))
            outcome = Box(mounts=(*mounts, *self.keeper.mounts), env=NO_CONFIG, plain=True).run(
                MERGE_SCRIPT.read_text(),
                self.base,
                new_base,
                self._start.head,
                self._start.tip,
                mirror.branch,
                timeout=limits.GIT_TIME,
            )
            if not outcome.passed:
                raise Unavailable(
                    f"The base could not be merged in ({git_error(outcome.output)}): "
                    "try again in a fresh clone."
                )
            conflicts = read_plain(out / "conflicts").split(b"\0")[:-1]
        self.keeper.base, self.keeper.parents = new_base, [new_base]
        return list(map(as_text, conflicts))


def _quoted(value: str) -> str:
    return '"' + " ".join(value.split()).replace("\\", "\\\\").replace('"', '\\"') + '"'
