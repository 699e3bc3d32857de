"""Folding a role's commits into one, so that only what was shown reaches the base's history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hq_core.records.delivery.contributions import Contribution
from hq_core.records.delivery.work import Work
from workers.base.git_command import Git
from workers.git.committer import Committer
from workers.git.repository import signature, unbundle

# A commit's author and its time, which an amend or a rebase leaves as they are.
AUTHORSHIP = "%ae %at"
HQ_EMAIL = signature()["GIT_AUTHOR_EMAIL"]


def peoples_commits(
    git: Git, work: Work, contributions: Sequence[Contribution], trunk: str = ""
) -> set[str]:
    """Those of the work's commits that a person made.

    HQ goes by what people handed in, as a role can write any name into a commit. What was
    merged in from `trunk` counts too, or the branch would still look as if it lacked that.
    """
    theirs: set[str] = set()
    for each in contributions:
        unbundle(git, each.work)
        known = (each.work.base, *each.known)
        theirs.update(_authorships(git, each.work.tip, known).values())
    theirs = {authorship for authorship in theirs if not authorship.startswith(f"{HQ_EMAIL} ")}
    commits = _authorships(git, work.tip, [work.base]) if theirs else {}
    people = {commit for commit, authorship in commits.items() if authorship in theirs}
    if trunk:
        shared = git("merge-base", "--all", work.tip, trunk, ok=(0, 1)).text.split()
        people.update(git("rev-list", work.base, *shared, f"^{work.base}").text.split())
    return people


def squash(committer: Committer, work: Work, people: set[str], title: str) -> str:
    """A tip with the same files, where each stretch of commits between people's is one commit."""
    walk = ("rev-list", "--topo-order", "--reverse", "--parents", work.tip, f"^{work.base}")
    rows = map(str.split, committer.bench(*walk).text.splitlines())
    history = _History(committer, title, {commit: parents for commit, *parents in rows})
    for commit in history.parents:
        history.add(commit, is_kept=commit in people)
    return history.kept.get(work.tip) or history.fold(work.tip)


@dataclass
class _History:
    committer: Committer
    title: str
    parents: dict[str, list[str]]  # of the work's commits, oldest first
    kept: dict[str, str] = field(default_factory=dict)  # a commit, and its id in the new history
    footings: dict[str, list[str]] = field(default_factory=dict)  # what a role's commit builds on

    def add(self, commit: str, *, is_kept: bool) -> None:
        old = self.parents[commit]
        if is_kept:
            new = [self._as_parent(parent) for parent in old]
            self.kept[commit] = commit if new == old else self._copy(commit, new)
        else:
            under = (self.footings.get(each, [self.kept.get(each, each)]) for each in old)
            self.footings[commit] = list(dict.fromkeys(one for some in under for one in some))

    def fold(self, commit: str) -> str:
        git, parents = self.committer.bench, self.footings[commit]
        if parents[1:]:
            newest = git("merge-base", "--independent", *parents).text.split()
            parents = [parent for parent in parents if parent in newest]
        return self.committer.commit(self._tree(commit), *parents, message=self.title)

    def _as_parent(self, commit: str) -> str:
        """A single commit under a person's stays, so that theirs keeps its id and its signature."""
        if commit in self.footings and commit not in self.kept:
            is_single = self.footings[commit] == self.parents[commit]
            self.kept[commit] = commit if is_single else self.fold(commit)
        return self.kept.get(commit, commit)

    def _copy(self, commit: str, parents: Sequence[str]) -> str:
        facts = ("log", "-1", "--date=raw", "--format=%an%n%ae%n%ad%n%B", commit)
        name, email, date, message = self.committer.bench(*facts).text.split("\n", 3)
        author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
        return self.committer.commit(self._tree(commit), *parents, message=message, author=author)

    def _tree(self, commit: str) -> str:
        return self.committer.bench("rev-parse", f"{commit}^{{tree}}").text


def _authorships(git: Git, tip: str, known: Iterable[str]) -> dict[str, str]:
    span = (tip, *(f"^{commit}" for commit in known if commit))
    rows = git("log", "--ignore-missing", f"--format=%H {AUTHORSHIP}", *span).text.splitlines()
    return dict(row.partition(" ")[::2] for row in rows)
