"""Why git work stopped, where the caller has a next step of its own."""

from collections.abc import Sequence

from hq_core.base.errors import Refused

NAMED_PATHS = 5


def listed(paths: Sequence[str]) -> str:
    """A few paths on one line, whatever their names hold."""
    names = [path if path.isprintable() else repr(path) for path in paths[:NAMED_PATHS]]
    rest = len(paths) - len(names)
    return ", ".join(names) + (f" and {rest} more" if rest else "")


class Conflict(Refused):
    def __init__(
        self, paths: Sequence[str], sentence: str = "", commits: Sequence[str] = ()
    ) -> None:
        """`commits` are those of the base that changed the paths."""
        self.paths, self.commits = list(paths), list(commits)
        super().__init__(
            sentence or f"The base has also changed {listed(paths)}: resolve the conflict first."
        )


class BaseMoved(Refused):
    """The branch is no longer at the commit that the work was combined with."""


class BranchMoved(Refused):
    """A task's branch at the location is not where HQ left it."""


class BranchGone(Refused):
    """The location no longer has the surface's branch."""


class NoCommit(Refused):
    """The repository is empty."""


class InTheWay(Refused):
    """Landing would touch something of the owner's that is not saved."""
