"""A throwaway repository in which HQ reads, combines and lands work. No file is checked out."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from hq_core.base import limits
from hq_core.base.errors import Refused
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.work import Change, Work
from workers.base.git_command import Git, as_text
from workers.git import lfs, pushes
from workers.git.changed_files import changed_files, order_option
from workers.git.committer import Committer
from workers.git.errors import Conflict
from workers.git.kept import KeptMirror
from workers.git.mirror import Mirror
from workers.git.repository import (
    EMPTY_TREE,
    bundled,
    commit_id,
    init_repository,
    is_ancestor,
    merge_trees,
    unbundle,
)

# The pattern leaves out `=======`, which also underlines a heading.
MARKER = "^(<{7,}|>{7,}) .*"
# Names the work in a landing that does not hold its commits, so that HQ can find the landing again.
TRAILER = "HQ-Work"
TRACED_PATHS = 100  # of a conflict; a command line has its limit
CUT = "\n[The rest of the diff is left out.]\n"


@dataclass(frozen=True)
class Combined:
    work: Work
    same_tree: bool  # as the tip's, so the checks that passed there hold here
    tree: str


class Bench:
    def __init__(self, git: Git, mirror: Mirror | None, work: Work) -> None:
        self.git, self._optional_mirror, self.work = git, mirror, work
        self._ends = (work.base or EMPTY_TREE, work.tip or EMPTY_TREE)
        self._made: set[str] = set()

    @classmethod
    @contextmanager
    def open(cls, scratch: Path, mirror: Mirror | None, work: Work) -> Iterator[Self]:
        if mirror:
            mirror.ensure(work.base)
        scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="bench-", dir=scratch) as folder:
            git = init_repository(Path(folder).absolute(), mirror.folder if mirror else None)
            # This file outranks .gitattributes, so content alone decides what is text.
            (git.folder / "info/attributes").write_text("* !diff\n")
            unbundle(git, work)
            yield cls(git, mirror, work)

    def change(self, recipe: Recipe | None = None) -> Change:
        """The surface's recipe tells which files are tests, as those come first."""
        files = changed_files(self.git, *self._ends, recipe or Recipe())
        order = order_option(self.git, files)
        patch = ("diff-tree", "-p", "-M", order, "--no-ext-diff", "--no-textconv", *self._ends)
        raw = self.git.first_bytes(limits.DIFF_BYTES + 1, *patch)
        diff = as_text(raw).replace("\0", "\N{REPLACEMENT CHARACTER}")
        if len(encoded := diff.encode()) > limits.DIFF_BYTES:
            diff = encoded[: limits.DIFF_BYTES - len(CUT)].decode(errors="ignore") + CUT
        return Change(
            paths=sorted(each.path for each in files),
            added=sum(each.added or 0 for each in files),
            removed=sum(each.removed or 0 for each in files),
            diff=diff,
            files=tuple(files),
        )

    def leftover_markers(self) -> list[str]:
        """Paths that have a conflict marker which they did not have in the base."""
        raw = self.git("diff-tree", "-r", "-z", "-M", f"-G{MARKER}", *self._ends).records
        records, paths = iter(raw), []
        for entry in records:
            *_, old, new, letter = as_text(entry).split()
            path = [next(records) for _ in range(2 if letter[0] == "R" else 1)][-1]
            if self._markers(new) - self._markers(old):
                paths.append(as_text(path))
        return paths

    def deliverables(self) -> dict[str, bytes]:
        """The regular files at the tip."""
        rows = (row.split(b"\t", 1) for row in self.git("ls-tree", "-rlz", self._ends[1]).records)
        files = [(path, as_text(facts).split()) for facts, path in rows if facts[:3] == b"100"]
        size = sum(int(facts[3]) for _, facts in files)
        if len(files) > limits.DELIVERABLE_FILES or size > limits.DELIVERABLE_BYTES:
            raise Refused(
                f"The work has {len(files)} files of {size / limits.MIB:.1f} MiB, and at most "
                f"{limits.DELIVERABLE_FILES} files of {limits.DELIVERABLE_BYTES // limits.MIB} MiB "
                "in all can be delivered: remove or archive some."
            )
        return {as_text(path): self.git("cat-file", "blob", facts[2]).raw for path, facts in files}

    def contained_in(self, base: str) -> bool:
        self._mirror.ensure(base)
        return is_ancestor(self.git, self.work.tip, base)

    def landing_in(self, base: str) -> tuple[str, str] | None:
        """The branch's commits just before and just after the work landed, read back from it."""
        work = self.work
        if base == work.base:
            return None
        self._mirror.ensure(base)
        since = ("rev-list", "--first-parent", "--parents", base, f"^{work.base}")
        if named := self.git(*since, f"--grep=^{TRAILER}: {work.tip}$").text.split():
            return (named[1], named[0]) if named[1:] else (work.base, work.tip)
        if not is_ancestor(self.git, work.tip, base):
            return None
        for after, *parents in map(str.split, self.git(*since).text.splitlines()):
            if work.tip in parents[1:]:
                return parents[0], after
        return work.base, work.tip

    def tree_on(self, base: str) -> str:
        """The files of the work and `base` together. Raises `Conflict` if they do not merge."""
        git, work = self.git, self.work
        self._mirror.ensure(base)
        if work.tip == base:
            raise Refused("The work changes nothing, so there is nothing to merge.")
        if base == work.base:
            return self._tree
        if not is_ancestor(git, work.base, base):
            raise Conflict(
                self.change().paths,
                "The base's history was rewritten, and a merge would bring back what was "
                "dropped from it: move the work onto the new base first.",
            )
        tree, paths = merge_trees(git, base, work.tip)
        if paths:
            since = ("rev-list", "--first-parent", base, f"^{work.base}")
            # After a rename, the path in conflict may be one that no commit has touched.
            commits = git(*since, "--", *paths[:TRACED_PATHS]).text or git(*since).text
            raise Conflict(paths, commits=commits.split())
        return tree

    def combine(self, base: str, message: str, kept: str = "") -> Combined:
        """The work as one commit on `base`. With `kept`, it merges the commits up to that one."""
        tree = self.tree_on(base)
        if kept != self.work.tip:
            message = f"{message.strip()}\n\n{TRAILER}: {self.work.tip}"
        commit = self.owner.commit(tree, *filter(None, (base, kept)), message=message)
        self._made.add(commit)
        return Combined(bundled(self.git, base, commit), same_tree=tree == self._tree, tree=tree)

    def land(self, combined: Combined) -> None:
        work = combined.work
        if work.tip not in self._made:
            self._mirror.ensure(work.base)
            unbundle(self.git, work)
            if not is_ancestor(self.git, work.base, work.tip):
                raise Refused("The work does not stand on its base: combine it first.")
        if isinstance(self._mirror, KeptMirror):
            self._mirror.land(self.git, work)
        else:
            pushes.land(self.git, self._mirror, work.base, work.tip)

    def push(self, branch: str, expected: str | None, commit: str = "") -> None:
        """Sets a task's branch to the tip, or to `commit`, but only from `expected`."""
        if branch == self._mirror.branch:
            raise Refused(f"{branch} is the base, which only a landing moves: use another branch.")
        old = commit_id(expected) if expected else ""
        place, commit = self._mirror.location, commit or self.work.tip
        lfs.upload(self.git, place, self.work.base, commit)
        pushes.push(self.git, place, branch, commit, old)

    @cached_property
    def owner(self) -> Committer:
        return Committer.owner(self.git, self._mirror)

    @cached_property
    def _tree(self) -> str:
        return self.git("rev-parse", f"{self.work.tip}^{{tree}}").text

    @property
    def _mirror(self) -> Mirror:
        if not self._optional_mirror:
            raise Refused("This work has no surface: deliver its files instead.")
        return self._optional_mirror

    def _markers(self, blob: str) -> Counter[bytes]:
        content = self.git("cat-file", "blob", blob).raw if blob.strip("0") else b""
        return Counter(found[0].strip() for found in re.finditer(MARKER.encode(), content, re.M))
