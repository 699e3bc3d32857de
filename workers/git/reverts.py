"""The commit that takes a landing back, and finding such a commit on a branch again."""

import re
from collections import defaultdict
from collections.abc import Sequence

from hq_core.base.errors import Refused
from hq_core.records.delivery.work import Work
from hq_core.rules.delivery.undos import Landing
from workers.base.git_command import Git, as_text
from workers.git.bench import Bench
from workers.git.errors import Conflict
from workers.git.repository import bundled, commit_tree, is_ancestor, merge_trees, signature

UNDO = "Undo: "  # begins the title, which ends with the task's name in brackets


def revert(bench: Bench, before: str, after: str, base: str, message: str) -> Work:
    """One commit on `base` that undoes the landing `before..after`. The bench holds all three."""
    git = bench.git
    tree, conflicts = _without(git, (before, after), base)
    if conflicts:
        raise Conflict(conflicts)
    if tree == git("rev-parse", f"{base}^{{tree}}").text:
        raise Refused("The base no longer has that change, so there is nothing to undo.")
    return bundled(git, base, bench.owner.commit(tree, base, message=message))


def undos_on(git: Git, base: str) -> dict[int, list[Landing]]:
    """The landings on the branch whose title is that of an undo, by their task's number."""
    log = ("log", "-z", "--first-parent", "--min-parents=1", "--format=%H %P%n%B")
    undos = defaultdict(list)
    for entry in map(as_text, git(*log, f"--grep=^{UNDO}", base).records):
        after, before = entry.split()[:2]
        for task in re.findall(rf"(?m)^{UNDO}.*\(T(\d{{1,15}})\)", entry):
            undos[int(task)].append((before, after))
    return undos


def undo_of(git: Git, merge: Landing, undos: Sequence[Landing]) -> Landing | None:
    """The files decide, as a task can have several merges and a forge may keep only the title."""
    for before, after in undos:
        if is_ancestor(git, merge[1], before):
            tree, _ = _without(git, merge, before)
            if tree == git("rev-parse", f"{after}^{{tree}}").text:
                return before, after
    return None


def _without(git: Git, landing: Landing, base: str) -> tuple[str, list[str]]:
    """The tree of `base` without what landed, and the paths that are in conflict there."""
    before, after = landing
    # Two children of `after` make it the merge's base, which git before 2.40 cannot be told.
    ours, theirs = (
        commit_tree(git, f"{side}^{{tree}}", after, message=side, by=signature())
        for side in (base, before)
    )
    return merge_trees(git, ours, theirs)
