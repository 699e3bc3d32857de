"""Laying work out as files again, in a repository that nobody has touched yet."""

from hq_core.delivery.work import Work
from hq_core.errors import Refused
from workers.git import lfs
from workers.git.command import ANY_EXIT, Git
from workers.git.mirror import Mirror
from workers.git.repository import unbundle


def lay_out(git: Git, mirror: Mirror | None, branch: str, work: Work) -> tuple[str, list[str]]:
    """Returns the tree and parents of the tip, if it holds uncommitted files."""
    if git("symbolic-ref", "HEAD", f"refs/heads/{branch}", ok=ANY_EXIT).code:
        raise Refused(f"{branch!r} cannot name a git branch: use letters, digits and dashes.")
    unbundle(git, work)
    if not work.tip:
        return "", []
    git("read-tree", "--reset", "-u", work.tip)
    if mirror and lfs.is_used(git):
        git("update-ref", "HEAD", work.tip)  # git-lfs fills only what HEAD holds
        lfs.fill(git, mirror, work.base)
    if work.head:
        git("update-ref", "HEAD", work.head)
    if work.head == work.tip:
        return "", [work.head]
    tree, *parents = git("rev-parse", f"{work.tip}^{{tree}}", f"{work.tip}^@").text.split()
    if len(parents) > 1:  # a merge is under way, and what it brought stays staged
        (git.folder / ".git/MERGE_HEAD").write_text(f"{parents[1]}\n")
        (git.folder / ".git/MERGE_MSG").write_text("Merge the base\n")
        return tree, parents
    added_on_purpose = git("ls-files", "-zci", "--exclude-standard").raw
    git("read-tree", *(["--reset", work.head] if work.head else ["--empty"]))
    if added_on_purpose:
        git("update-index", "-z", "--add", "--replace", "--stdin", feed=added_on_purpose)
    return tree, parents
