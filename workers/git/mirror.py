"""HQ's own copy of a surface's branch and tags. Clones and benches borrow its objects."""

import fcntl
import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

from hq_core.base.errors import Refused, Unavailable
from hq_core.records.delivery.base_branches import PULL_REFS
from hq_core.records.delivery.work import WORK_REF
from workers.base.git_command import ANY_EXIT, Git, Reply, as_text, require_git
from workers.git import partial_clones
from workers.git.errors import BranchGone
from workers.git.location import Location
from workers.git.repository import commit_id, init_repository

BASE_REF = WORK_REF  # what HEAD names, where git-lfs looks for .lfsconfig
TAGS = "+refs/tags/*:refs/tags/*"
TAGS_SEEN = "tags-seen"  # the mark that a local repository's tags had at the last fetch
NO_SUCH_REF = "couldn't find remote ref"
KEPT = "refs/kept"  # commits that were fetched by their id
OTHER_BASES = "refs/bases"  # by a digest, as `a` and `a/b` cannot both be refs
MOST_PACKS = 50
LEFT_BY_A_CRASH = (
    "refs/**/*.lock", "packed-refs.lock", "packed-refs.new", "shallow.lock",
    "objects/pack/tmp_*",
)  # fmt: skip


class Mirror:
    def __init__(
        self,
        folder: Path,
        location: str,
        branch: str,
        env: Mapping[str, str] | None = None,
        trunk: str = "",
    ) -> None:
        """With `trunk`, the surface's own base, this is a second branch in the same folder."""
        self.folder = folder.absolute()
        self.location = Location(location, env)
        self.branch, self.trunk = branch, trunk
        digest = hashlib.sha256(branch.encode()).hexdigest()[:16]
        self._ref = f"{OTHER_BASES}/{digest}" if trunk else BASE_REF
        self.git = Git(self.folder)

    def fetch(self) -> str:
        """Fetches the branch, and returns the base's commit."""
        known, (commit, tags) = self._known(), self.location.peek(self.branch)
        has_tags = bool(tags) and tags == self._read(TAGS_SEEN)
        if has_tags and commit == known:
            return known
        with self._writing():
            is_whole_ref = self.branch == "HEAD" or self.branch.startswith(PULL_REFS)
            ref = self.branch if is_whole_ref else f"refs/heads/{self.branch}"
            fetched = self._fetch(f"+{ref}:{self._ref}", *([] if has_tags else [TAGS]))
            if NO_SUCH_REF in fetched.errors and self.trunk:
                raise BranchGone(
                    f"{self.location} no longer has the branch {self.branch}: "
                    "restore it, or cancel the task."
                )
            if NO_SUCH_REF in fetched.errors:
                raise BranchGone(
                    f"{self.location} has no branch {self.branch}: "
                    "restore it, or name another with `hq surface set NAME --branch`."
                )
            if fetched.code:
                raise self.location.unreachable(fetched.errors)
            if any(self.folder.glob("refs/tags/*")):
                self.git("pack-refs")  # so that a clone takes all the tags as one file
            (self.folder / TAGS_SEEN).write_text(tags)
            if len(list(self.folder.glob("objects/pack/*.pack"))) > MOST_PACKS:
                # A live clone may stand on a commit that a forced push has left behind.
                self.git("repack", "-adq", "--keep-unreachable", "--no-write-bitmap-index")
            return self._known()

    def owners_git(self) -> Git:
        """git with the settings that the owner has for this repository."""
        place = self.location
        return place.inside(place.path) if place.path else Git(self.folder, place.env)

    def trunk_commit(self) -> str:
        """The surface's own base, as last fetched. Empty unless this is a second branch."""
        return self._read(BASE_REF) if self.trunk else ""

    def ensure(self, commit: str) -> None:
        if self.has(commit):
            return
        self.fetch()
        # The commit may have left the branch, but servers often still have it.
        if not self.take(commit):
            raise Refused(
                f"{self.location} no longer has commit {commit[:12]}: "
                "restore it there, or start the work again from the present base."
            )

    def has(self, commit: str) -> bool:
        if commit_id(commit) == self._known() or (self.folder / KEPT / commit).exists():
            return True
        # An interrupted fetch can leave a commit without its files.
        whole = ("rev-list", "--quiet", "--objects", commit, "--not", "--all")
        return (self.folder / "HEAD").exists() and not self.git(*whole, ok=ANY_EXIT).code

    def take(self, commit: str) -> bool:
        """Fetches one commit by its id, and says whether the mirror now has it."""
        if self.has(commit):
            return True
        with self._writing():
            self._fetch(f"{commit}:{KEPT}/{commit}")
        return self.has(commit)

    def share_tags(self, folder: Path) -> None:
        """Gives the tags to a new repository that borrows this one's objects."""
        with suppress(FileNotFoundError):
            shutil.copyfile(self.folder / "packed-refs", folder / "packed-refs")

    def files(self, commit: str) -> list[str]:
        self.ensure(commit)
        return list(map(as_text, self.git("ls-tree", "-rz", "--name-only", commit).records))

    def read(self, commit: str, path: str) -> bytes | None:
        """A file's content. Links are followed as long as they stay in the tree."""
        return self.read_all(commit, [path])[0]

    def read_all(self, commit: str, paths: Sequence[str]) -> list[bytes | None]:
        if not paths:
            return []
        self.ensure(commit)
        names = [f"{commit}:{path.removeprefix('./')}".encode() for path in paths]
        batch = ("cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks", "-z")
        answer = BytesIO(self.git(*batch, feed=b"\0".join([*names, b""]), ok=(0, 128)).raw)
        return [_next_file(answer, name) for name in names]

    def search(self, commit: str, pattern: str, path: str, most_bytes: int) -> str:
        """The lines under `path` that match an extended regular expression."""
        self.ensure(commit)
        grep = ("--literal-pathspecs", "grep", "-InE", "-e", pattern, commit, "--", path or ".")
        try:
            found = self.git.first_bytes(most_bytes, *grep)
        except Unavailable:
            # `git grep` fails both when nothing matches and when the pattern is wrong.
            if errors := self.git(*grep, ok=ANY_EXIT).errors:
                raise Refused(f"That search failed ({errors.strip()}): correct it.") from None
            return ""
        return as_text(found).replace(f"{commit}:", "")

    def check_out(self, commit: str, folder: Path) -> None:
        """Writes the commit's files into an empty folder."""
        index = folder / ".git"  # the one name that no commit can hold
        where = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(index)}
        self.git("read-tree", "--reset", "-u", commit, env=where)
        index.unlink()

    def _known(self) -> str:
        return self._read(self._ref)

    def _read(self, name: str) -> str:
        with suppress(FileNotFoundError):
            return (self.folder / name).read_text().strip()
        return ""

    def _fetch(self, *refspecs: str) -> Reply:
        def fetch(env: Mapping[str, str] | None = None) -> Reply:
            return Git(self.folder, self.location.env)(
                "--git-dir=.", "-c", "fetch.unpackLimit=1", "fetch", "--quiet", "--no-tags",
                "--prune", "--update-shallow", "--no-write-fetch-head", "--no-auto-maintenance",
                "--no-recurse-submodules",
                *self.location.reached_by("upload-pack", env=env),
                "--", self.location.address, *refspecs,
                ok=ANY_EXIT,
            )  # fmt: skip

        fetched = fetch()
        may_lack_history = fetched.code and NO_SUCH_REF not in fetched.errors
        if may_lack_history and partial_clones.is_partial(self.location):
            with partial_clones.downloading(self.location) as env:
                return fetch(env)
        return fetched

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "writer").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.folder / "HEAD").exists():
                require_git()
                init_repository(self.folder)
            # With the lock held, these can only be what a killed process left.
            for left in LEFT_BY_A_CRASH:
                for path in self.folder.glob(left):
                    path.unlink()
            yield


def _next_file(answer: BytesIO, name: bytes) -> bytes | None:
    """git gives a kind, a size and that many bytes, or else the name and `missing`."""
    kind, _, size = answer.readline().partition(b" ")
    if not kind.isalpha():
        for _ in range(name.count(b"\n")):
            answer.readline()
        return None
    content = answer.read(int(size) + 1)[:-1]
    return content if kind == b"blob" else None
