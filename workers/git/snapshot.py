"""Taking work out of a folder that cannot be trusted. `snapshot.sh` is the half inside."""

import fcntl
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO

from hq_core.base import limits
from hq_core.base.errors import Refused, Unavailable
from hq_core.records.delivery.packs import CHECKSUM_BYTES, HEADER_BYTES, Pack
from hq_core.records.delivery.work import (
    BRANCHES,
    CHECKPOINTS,
    LARGE_FILES_ASIDE_REF,
    LARGE_FILES_REF,
    STASHES,
    Work,
)
from workers.base.git_command import DISK_FULL, NO_CONFIG, Git, as_text, git_error
from workers.git import lfs
from workers.git.mirror import Mirror
from workers.git.repository import (
    add_packs,
    as_message,
    borrow,
    commit_id,
    copy_shallow_boundary,
    init_repository,
    signature,
)
from workers.sandbox.box import TIMED_OUT, WORKSPACE, Box, Limits, Mount
from workers.sandbox.guard import OUT_OF_DISK

MIRROR_OBJECTS = "/hq-git/objects"
KEEPER = "/hq-git/keeper"
SCRIPT = Path(__file__).with_name("snapshot.sh")
# Files have another owner inside a sandbox, which git would take for a change to each.
PORTABLE_INDEX = "[core]\ncheckStat = minimal\n"
NAMED_PATHS = 20
FINDINGS = (
    "unreadable", "too_large", "rejected", "test_only", "test_only_changed", "passed_over",
    "under_way", "left_off",
)  # fmt: skip


class TooLarge(Refused):
    def __init__(self) -> None:
        super().__init__(
            f"The work is larger than {limits.BUNDLE_BYTES // limits.MIB} MiB: "
            "delete or ignore its large files, and take them out of its commits."
        )


@dataclass(frozen=True)
class Scope:
    """How much one attempt at a snapshot takes."""

    share: float  # of the size limit, for uncommitted files
    aside: bool = True
    history: bool = True


# Each scope gives up something that may have made the one before it fail.
SCOPES = (
    Scope(0.98),
    Scope(0.05),
    Scope(0.98, aside=False),
    Scope(0.05, aside=False),
    Scope(0),
    Scope(0.98, aside=False, history=False),
    Scope(0.05, aside=False, history=False),
)


def object_mounts(mirror: Mirror | None) -> tuple[Mount, ...]:
    return (Mount(mirror.folder / "objects", MIRROR_OBJECTS),) if mirror else ()


def open_plain(path: Path) -> IO[bytes]:
    """Safely opens a file that a sandbox wrote, which might be a link, a pipe or huge."""
    file = os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")
    if os.fstat(file.fileno()).st_size > limits.BUNDLE_BYTES:
        file.close()
        raise TooLarge
    return file


def read_plain(path: Path) -> bytes:
    with open_plain(path) as file:
        return file.read()


@dataclass
class SnapshotRepository:
    """A repository of HQ's own beside the files, which the agent never sees."""

    folder: Path
    files: Path
    mirror: Mirror | None
    author: str
    branch: str  # the task's; with none, the work is whatever HEAD holds
    last: Work  # the next snapshot stores only what this one lacks
    base: str
    parents: list[str]  # where the files stand if their own history is of no use
    large_files: bool = False
    _store_holds_last: bool = field(default=False, init=False)

    @property
    def mounts(self) -> tuple[Mount, ...]:
        """What git needs in a sandbox beside the files."""
        large = lfs.mounts(self.mirror) if self.mirror and self.large_files else ()
        return (*object_mounts(self.mirror), *large)

    def lay(self) -> None:
        init_repository(self.folder, bare=False)
        (self.folder / "made").mkdir()
        with (self.folder / "config").open("a") as config:
            config.write(f"{PORTABLE_INDEX}excludesFile = {KEEPER}/ignored\nsafecrlf = false\n")
            config.write(lfs.FILTER if self.large_files else "")
        self.keep_out()

    def ignore(self, rules: bytes) -> None:
        (self.folder / "ignored").write_bytes(rules)

    def keep_out(self, test_only: Sequence[str] = (), made_by_setup: Sequence[str] = ()) -> None:
        """Test-only files never leave. What setup made leaves only if it was added on purpose."""
        patterns = ""
        for name, given in (("test-only", test_only), ("made-by-setup", made_by_setup)):
            paths = [str(PurePosixPath(path.lstrip("/"))) for path in given]
            (self.folder / name).write_bytes(os.fsencode("".join(f"{path}\0" for path in paths)))
            patterns += "".join(f"/{_as_pattern(path)}\n" for path in paths)
        (self.folder / "kept-out").write_bytes(os.fsencode(patterns))

    @contextmanager
    def leaving_out(self, paths: Sequence[str]) -> Iterator[None]:
        """Meanwhile these files leave only if they were added on purpose."""
        file = self.folder / "kept-out"
        patterns, status = file.read_bytes(), file.stat()

        def write(more: str) -> None:
            file.write_bytes(patterns + os.fsencode(more))
            # The file's time tells what was written since setup.
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

        write("".join(f"/{_as_pattern(path)}\n" for path in paths))
        try:
            yield
        finally:
            write("")

    def remember(self, tip: str, tree: str, parents: Sequence[str]) -> None:
        """Makes `tip` the commit that a snapshot of this tree on these parents gives."""
        (self.folder / "made" / "-".join([tree, *parents])).write_text(tip)

    def snapshot(self, message: str, scopes: Sequence[Scope] = SCOPES) -> Work:
        """Saves all that can be saved. The work's findings name the rest."""
        with (self.folder / "writer").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            (self.folder / "message").write_bytes(as_message(message))
            store = self._store()
            failures: list[Exception] = []
            for scope in scopes:
                try:
                    work = self._take_within_limit(store, scope)
                except Refused as failure:
                    failures.append(failure)
                    (self.folder / "index").unlink(missing_ok=True)
                    continue
                lost = _lost(scope, failures)
                self.last = replace(work, findings={**work.findings, **lost})
                return self.last
            raise failures[0]

    def _store(self) -> Git:
        """Where the host checks each pack. Its kept packs are exactly those of `last`."""
        folder = self.folder.with_name("store")
        if not self._store_holds_last:
            init_repository(folder, self.mirror.folder if self.mirror else None)
            _unkeep(folder)
            add_packs(Git(folder), self.last.packs, "--keep")
            self._store_holds_last = True
        if self.mirror:
            for borrower in (folder, self.folder):
                copy_shallow_boundary(self.mirror.folder, borrower)
        return Git(folder)

    def _take_within_limit(self, store: Git, scope: Scope) -> Work:
        try:
            return self._take(store, scope, self.last)
        except TooLarge:
            if not self.last.packs:
                raise
            # Only what the clone holds now counts against the limit, so earlier snapshots go.
            return self._take(store, scope, Work.none_on(self.base))

    def _take(self, store: Git, scope: Scope, last: Work) -> Work:
        said = self._run(store, scope, last)
        base, head, tip = (said[name][0] for name in ("base", "head", "tip"))
        refs = dict(_refs(said, last, tip))
        for commit in filter(None, (base, head, tip, *refs.values())):
            commit_id(commit)
        packs = () if "whole" in said else last.packs
        pack = self._new_pack()
        if sum(each.size for each in (*packs, *pack)) > limits.BUNDLE_BYTES:
            raise TooLarge
        work = Work(base, head, tip, (*packs, *pack), refs, _findings(said))
        if work.packs != self.last.packs or (tip, refs) != (self.last.tip, self.last.refs):
            self._verify(store, work, pack)
        self.parents = said["parents"][0].split()
        return work

    def _run(self, store: Git, scope: Scope, last: Work) -> dict[str, list[str]]:
        for left in ("result", "pack", "index.lock"):
            (self.folder / left).unlink(missing_ok=True)
        theirs = [f"{WORKSPACE}/.git/objects"] if scope.history else []
        borrow(self.folder, *(mount.target for mount in object_mounts(self.mirror)), *theirs)
        earlier = " ".join(_earlier(last))
        room = limits.BUNDLE_BYTES // limits.KIB
        box = Box(
            mounts=(
                Mount(self.files, WORKSPACE),
                Mount(self.folder, KEEPER, True),
                Mount(store.folder / "objects/pack", f"{KEEPER}/objects/pack"),
                *self.mounts,
            ),
            env={
                "GIT_DIR": KEEPER,
                "GIT_WORK_TREE": WORKSPACE,
                **NO_CONFIG,
                **signature(self.author),
                "base": self.base,
                "branch": self.branch,
                "known": " ".join(self.parents),
                "history": "1" if scope.history else "",
                "aside": "1" if scope.aside else "",
                "allowance": str(int(scope.share * limits.BUNDLE_BYTES)),
                "room": str(room),
                "continues": "1" if last.packs else "",
                "stored_base": last.base,
                "earlier": earlier,
            },
            plain=True,
            # A run that was ended for filling the disk must still get its last snapshot.
            limits=Limits(spare_disk_bytes=limits.FULL_DISK_BYTES),
        )
        outcome = box.run(SCRIPT.read_text(), timeout=limits.GIT_TIME)
        if not outcome.passed:
            cause = (
                f"The files could not be saved ({git_error(outcome.output)}): correct that first."
            )
            lacks_space = OUT_OF_DISK in outcome.output or DISK_FULL.search(outcome.output)
            if outcome.exit_code == TIMED_OUT or lacks_space:
                raise Unavailable(cause)
            raise TooLarge if "File too large" in outcome.output else Refused(cause)
        said = defaultdict(list)
        for record in read_plain(self.folder / "result").split(b"\0")[:-1]:
            kind, _, value = as_text(record).partition(" ")
            said[kind].append(value)
        return said

    def _new_pack(self) -> tuple[Pack, ...]:
        with suppress(FileNotFoundError), open_plain(self.folder / "pack") as file:
            pack = Pack.copied_from(file, self.folder.parent)
            (self.folder / "pack").unlink()
            return (pack,) if pack.size > HEADER_BYTES + CHECKSUM_BYTES else ()
        return ()

    def _verify(self, store: Git, work: Work, new: Sequence[Pack]) -> None:
        """Checks the pack on the host, as the agent could have forged what the sandbox read."""
        self._store_holds_last = False
        try:
            if len(work.packs) == len(new):
                _unkeep(store.folder)
            add_packs(store, new, "--keep")
            _require_whole(store, work)
        except Refused:
            self._store()
            raise
        self._store_holds_last = True


def _require_whole(store: Git, work: Work) -> None:
    """Requires that each object which the work names exists, and that the tip contains the base."""
    if work.tip == work.base and not work.refs:
        return
    # This lists nothing if the tip contains the base, and fails if a name has no object.
    names = [*filter(None, [work.base]), *(f"^{name}" for name in filter(None, [work.tip]))]
    present = [f"^{name}^{{tree}}" for name in filter(None, (work.head, *work.refs.values()))]
    feed = "".join(f"{name}\n" for name in (*names, *present)).encode()
    listed = store("rev-list", "-1", "--stdin", feed=feed, ok=(0, 128))
    if listed.code or listed.raw:
        raise Refused("The work does not stand on its base: merge the base into it.")


def _unkeep(store: Path) -> None:
    for mark in store.glob("objects/pack/*.keep"):
        mark.unlink()


def _as_pattern(path: str) -> str:
    """A pattern cannot hold a line break, so `?` stands for one."""
    return re.sub(r"[\r\n]", "?", re.sub(r"([\\*?\[ ])", r"\\\1", path))


def _earlier(last: Work) -> list[str]:
    """Every commit that a snapshot has named, the oldest first."""
    named = (last.under(CHECKPOINTS), last.under(BRANCHES), last.under(STASHES))
    commits = (*(commit for refs in named for commit in refs.values()), last.tip)
    return [commit for commit in dict.fromkeys(commits) if commit != last.base]


def _refs(said: dict[str, list[str]], last: Work, tip: str) -> Iterator[tuple[str, str]]:
    branches = {name: commit for commit, name in (row.split(" ", 1) for row in said["branch"])}
    yield from ((BRANCHES + name, branches[name]) for name in sorted(branches))
    yield from ((f"{STASHES}{n}", commit) for n, commit in enumerate(said["stash"]))
    current = {tip, *branches.values(), *said["stash"]}
    earlier = (commit for commit in _earlier(last) if commit not in current)
    yield from ((f"{CHECKPOINTS}{n}", commit) for n, commit in enumerate(earlier))
    for kind, ref in (("large", LARGE_FILES_REF), ("large_aside", LARGE_FILES_ASIDE_REF)):
        yield from ((ref, tree) for tree in said[kind] if tree)


def _findings(said: dict[str, list[str]]) -> dict[str, list[str]]:
    found = {kind: list(dict.fromkeys(said[kind])) for kind in FINDINGS if said[kind]}
    for names in found.values():
        if len(names) > NAMED_PATHS:
            names[NAMED_PATHS:] = [f"and {len(names) - NAMED_PATHS} more"]
    return found


def _lost(scope: Scope, failures: Sequence[Exception]) -> dict[str, list[str]]:
    if scope.aside:
        return {}
    if scope.history:
        return {"aside_lost": [str(failures[0])]}
    is_too_large = any(isinstance(failure, TooLarge) for failure in failures)
    return {"commits_too_large" if is_too_large else "history_lost": [str(failures[0])]}
