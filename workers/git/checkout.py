"""Laying work out as files again, in a repository that nobody has touched yet."""

import re
import time
from contextlib import suppress

from hq_core.base.errors import Refused
from hq_core.records.delivery.work import (
    BRANCHES,
    CHECKPOINTS,
    LARGE_FILES_ASIDE_REF,
    STASHES,
    Work,
)
from workers.base.git_command import Git
from workers.git import lfs
from workers.git.mirror import Mirror
from workers.git.refs import branch_ref, write_ref
from workers.git.repository import unbundle

NO_COMMIT = "0" * 40
# `text=auto` leaves a committed CRLF alone, so most repositories have few such files to read.
ALWAYS_CONVERTED = (":(attr:text)", ":(attr:!text eol=lf)", ":(attr:!text eol=crlf)")


def lay_out(git: Git, mirror: Mirror | None, branch: str, work: Work) -> tuple[str, list[str]]:
    """Returns the tree and parents of the tip, if it holds uncommitted files."""
    own, ref = git.folder / ".git", branch_ref(branch)
    (own / "HEAD").write_text(f"ref: {ref}\n")
    unbundle(git, work)
    _restore_aside(git, work, ref)
    if not work.tip:
        return "", []
    git("read-tree", "--reset", "-u", work.tip)
    _leave_line_ends_alone(git)
    if mirror and lfs.is_used(git):
        write_ref(own, ref, work.tip)  # git-lfs fills only what HEAD holds
        lfs.fill(git, mirror, work.base)
    if work.head:
        write_ref(own, ref, work.head)
    if work.head == work.tip:
        return "", [work.head]
    tree, *parents = git("rev-parse", f"{work.tip}^{{tree}}", f"{work.tip}^@").text.split()
    if len(parents) > 1:  # a merge is under way, and what it brought stays staged
        (own / "MERGE_HEAD").write_text(f"{parents[1]}\n")
        (own / "MERGE_MSG").write_text("Merge the base\n")
        return tree, parents
    added_on_purpose = git("ls-files", "-zci", "--exclude-standard").raw
    git("read-tree", *(["--reset", work.head] if work.head else ["--empty"]))
    if added_on_purpose:
        git("update-index", "-z", "--add", "--replace", "--stdin", feed=added_on_purpose)
    return tree, parents


def _restore_aside(git: Git, work: Work, own_ref: str) -> None:
    """Restores the other branches, the stash, and the earlier snapshots."""
    own = git.folder / ".git"
    for name, commit in work.under(BRANCHES).items():
        ref = f"refs/heads/{name}"
        # A name that cannot stand beside the task's branch gives way to one that can.
        if not (f"{own_ref}/".startswith(f"{ref}/") or ref.startswith(f"{own_ref}/")):
            with suppress(Refused, OSError):
                write_ref(own, branch_ref(name), commit)
                continue
        write_ref(own, f"refs/heads/left-off-{commit[:8]}", commit)
    if stashes := list(work.under(STASHES).values()):
        listed = git("log", "--no-walk", "--format=%H %s", *stashes).text.split("\n")
        subjects = dict(row.partition(" ")[::2] for row in listed)
        _write_log(git, "refs/stash", [(each, subjects.get(each, "")) for each in stashes])
    if checkpoints := work.under(CHECKPOINTS).values():
        _write_log(git, "refs/checkpoints", [(each, "saved earlier") for each in checkpoints])
    if large := work.refs.get(LARGE_FILES_ASIDE_REF):
        write_ref(own, LARGE_FILES_ASIDE_REF, large)


def _write_log(git: Git, ref: str, entries: list[tuple[str, str]]) -> None:
    """Gives `ref` a reflog of these commits and their messages, the oldest first."""
    own, before, lines = git.folder / ".git", NO_COMMIT, []
    for commit, message in entries:
        lines += [f"{before} {commit} HQ <hq@hq.invalid> {time.time():.0f} +0000\t{message}\n"]
        before = commit
    write_ref(own, ref, before)
    (own / "logs/refs").mkdir(parents=True, exist_ok=True)
    (own / "logs" / ref).write_text("".join(lines))


def _leave_line_ends_alone(git: Git) -> None:
    """A file that was committed against its attributes looks changed as soon as it is written."""
    own = git.folder / ".git"
    if b".gitattributes" not in (own / "index").read_bytes():
        return
    listing = ("diff-files", "-z", "--name-only", "--", *ALWAYS_CONVERTED)
    if paths := git(*listing, env={"GIT_LITERAL_PATHSPECS": "0"}).records:
        patterns = (re.sub(rb"\s", b"?", re.sub(rb"([\\*?\[])", rb"\\\1", path)) for path in paths)
        (own / "info").mkdir(exist_ok=True)
        (own / "info/attributes").write_bytes(b"".join(b"/%s -text\n" % each for each in patterns))
