"""Taking work out of a folder that cannot be trusted. `snapshot.sh` is the half inside."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hq_core import limits
from hq_core.delivery.work import Work
from hq_core.errors import Refused, Unavailable
from workers.git import lfs
from workers.git.command import NO_CONFIG, reason
from workers.git.mirror import Mirror
from workers.git.repository import (
    as_message,
    borrow,
    is_ancestor,
    lay,
    share_horizon,
    signature,
    unbundle,
)
from workers.sandbox.box import WORKSPACE, Box, Mount

MIRROR_OBJECTS = "/hq-git/objects"
KEEPER = "/hq-git/keeper"
SCRIPT = Path(__file__).with_name("snapshot.sh")
# Files have another owner inside a sandbox, which git would take for a change to each.
PORTABLE_INDEX = "[core]\ncheckStat = minimal\n"


class TooLarge(Refused):
    def __init__(self) -> None:
        super().__init__(
            f"The work is larger than {limits.BUNDLE_BYTES // limits.MIB} MiB: "
            "delete or ignore its large files, and take them out of its commits."
        )


def object_mounts(mirror: Mirror | None) -> tuple[Mount, ...]:
    return (Mount(mirror.folder / "objects", MIRROR_OBJECTS),) if mirror else ()


def read_plain(path: Path) -> bytes:
    """A file that a sandbox wrote, which might be a link, a pipe or huge."""
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        if os.fstat(file.fileno()).st_size > limits.BUNDLE_BYTES:
            raise TooLarge
        return file.read()


@dataclass(frozen=True)
class Keeper:
    """A repository of HQ's own beside the files, which the agent never sees."""

    folder: Path
    files: Path
    mirror: Mirror | None
    author: str
    large_files: bool = False

    @property
    def mounts(self) -> tuple[Mount, ...]:
        """What git needs in a sandbox beside the files."""
        large = lfs.mounts(self.mirror) if self.mirror and self.large_files else ()
        return (*object_mounts(self.mirror), *large)

    def lay(self, ignored: bytes = b"") -> None:
        lay(self.folder, bare=False)
        (self.folder / "made").mkdir()
        (self.folder / "ignored").write_bytes(ignored)
        with (self.folder / "config").open("a") as config:
            config.write(f"{PORTABLE_INDEX}excludesFile = {KEEPER}/ignored\nsafecrlf = false\n")
            config.write(lfs.FILTER if self.large_files else "")

    def remember(self, tip: str, tree: str, parents: Sequence[str]) -> None:
        """Makes `tip` the commit that a snapshot of this tree on these parents gives."""
        (self.folder / "made" / "-".join([tree, *parents])).write_text(tip)

    def snapshot(
        self, base: str, parents: Sequence[str] | None, message: str, kept_out: Sequence[str]
    ) -> Work:
        """The files as work. They go on `parents`, if given, when their own history is unsound."""
        paths = [str(PurePosixPath(path.lstrip("/"))) for path in kept_out]
        patterns = "".join("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) + "\n" for path in paths)
        with (self.folder / "writer").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            (self.folder / "message").write_bytes(as_message(message))
            (self.folder / "kept-out").write_text(patterns)
            if self.mirror:
                share_horizon(self.mirror.folder, self.folder)
            try:
                return self._take(base, parents or (), paths, history=True)
            except TooLarge:
                raise
            except (Refused, Unavailable):
                if parents is None:
                    raise
                (self.folder / "index").unlink(missing_ok=True)
                return self._take(base, parents, paths, history=False)

    def _take(
        self, base: str, parents: Sequence[str], kept_out: Sequence[str], *, history: bool
    ) -> Work:
        for left in ("result", "bundle", "index.lock"):
            (self.folder / left).unlink(missing_ok=True)
        mounts = object_mounts(self.mirror)
        theirs = [f"{WORKSPACE}/.git/objects"] if history else []
        borrow(self.folder, *(mount.target for mount in mounts), *theirs)
        box = Box(
            mounts=(Mount(self.files, WORKSPACE), Mount(self.folder, KEEPER, True), *self.mounts),
            env={
                "GIT_DIR": KEEPER,
                "GIT_WORK_TREE": WORKSPACE,
                **NO_CONFIG,
                **signature(self.author),
            },
            plain=True,
        )
        outcome = box.run(
            SCRIPT.read_text(),
            *(base, " ".join(parents), "history" if history else ""),
            *(str(limits.BUNDLE_BYTES // limits.KIB), *kept_out),
            timeout=limits.GIT_TIME,
        )
        if "File too large" in outcome.output and not outcome.passed:
            raise TooLarge
        if not outcome.passed:
            raise Unavailable(
                f"The files could not be saved ({reason(outcome.output)}): correct that first."
            )
        base, head, tip = read_plain(self.folder / "result").decode().strip().split(",")
        work = Work(base, head, tip, read_plain(self.folder / "bundle") if tip != base else b"")
        if work.bundle:
            self._verify(work)
        return work

    def _verify(self, work: Work) -> None:
        scratch = Path(tempfile.mkdtemp(dir=self.folder.parent))
        try:
            git = lay(scratch, self.mirror.folder if self.mirror else None)
            unbundle(git, work)
            if work.base and not is_ancestor(git, work.base, work.tip):
                raise Refused("The work does not stand on its base: merge the base into it.")
        finally:
            shutil.rmtree(scratch)
