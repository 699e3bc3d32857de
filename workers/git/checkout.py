"""Laying work out as files again, in a repository that nobody has touched yet."""

from hq_core.delivery.work import Work
from workers.git import lfs
from workers.git.command import Git
from workers.git.mirror import Mirror
from workers.git.refs import branch_ref, write_ref
from workers.git.repository import unbundle


def lay_out(git: Git, mirror: Mirror | None, branch: str, work: Work) -> tuple[str, list[str]]:
    """Returns the tree and parents of the tip, if it holds uncommitted files."""
    own, ref = git.folder / ".git", branch_ref(branch)
    (own / "HEAD").write_text(f"ref: {ref}\n")
    unbundle(git, work)
    if not work.tip:
        return "", []
    git("read-tree", "--reset", "-u", work.tip)
    if mirror and lfs.is_used(git):
        write_ref(own, ref, work.tip)  # git-lfs fills only what HEAD holds
        lfs.fill(git, mirror, work.base)
    if work.head:
        write_ref(own, ref, work.head)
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
