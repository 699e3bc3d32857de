"""Problems that a snapshot found in a clone, put into words for the role."""

from hq_core.base.texts import render
from hq_core.records.delivery.work import BRANCHES, CHECKPOINTS, STASHES, Work

# While one of these holds, a submission would not be what the role sees in its files.
UNSAVED = ("unreadable", "too_large", "rejected", "commits_too_large")
UNFINISHED = ("under_way", "left_off")


def describe_problems(work: Work, branch: str, *, submitting: bool = False) -> str:
    """Describes the clone's problems to its role. The text is empty if there are none."""
    # A rebase or a look at another commit is ordinary work, until the role calls it finished.
    found = {kind: names for kind, names in work.findings.items() if kind != "history_lost"}
    if not submitting:
        found = {kind: names for kind, names in found.items() if kind not in UNFINISHED}
    stashes = len(work.under(STASHES)) if submitting else 0
    if not (found or stashes):
        return ""
    return render("findings.md", found=found, branch=branch, stashes=stashes)


def blocks_submission(work: Work) -> bool:
    return any(kind in work.findings for kind in (*UNSAVED, *UNFINISHED))


def state_for_successor(work: Work, branch: str) -> str:
    if not (work.findings or work.refs):
        return ""
    return render(
        "clone_state.md",
        found=work.findings,
        branch=branch,
        branches=list(work.under(BRANCHES)),
        stashes=len(work.under(STASHES)),
        checkpoints=len(work.under(CHECKPOINTS)),
    )
