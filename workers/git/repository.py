"""HQ's own repositories, and work going into and out of them as packs."""

import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.records.delivery.packs import Pack, write_joined
from hq_core.records.delivery.work import LARGE_FILES_REF, WORK_REF, Work
from workers.base.git_command import ANY_EXIT, Git, as_text, git_error

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
PACK_OBJECTS = ("pack-objects", "-q", "--revs", "--thin", "--delta-base-offset", "--stdout")

# Nothing is ever pruned, and no process outlives its command.
CONFIG = """\
[core]
repositoryformatversion = 0
quotePath = false
[gc]
auto = 0
[maintenance]
auto = false
[checkout]
workers = 0
"""


def commit_id(commit: str) -> str:
    """Returns `commit` after checking that it is no option, range or path."""
    if not re.fullmatch(r"[0-9a-f]{40}", commit):
        raise Refused(f"{commit!r} is not a commit id: give all 40 digits.")
    return commit


def init_repository(folder: Path, lender: Path | None = None, *, bare: bool = True) -> Git:
    """Does what `git init` does, without a process. It borrows the objects of `lender`."""
    for part in ("objects/info", "objects/pack", "refs/heads", "refs/tags", "info", "hooks"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "config").write_text(f"{CONFIG}[core]\nbare = {bare}\n")
    if lender:
        borrow(folder, lender / "objects")
        copy_shallow_boundary(lender, folder)
    (folder / "HEAD").write_text(f"ref: {WORK_REF}\n")
    return Git(folder)


def borrow(folder: Path, *objects: Path | str) -> None:
    (folder / "objects/info/alternates").write_text("".join(f"{path}\n" for path in objects))


def copy_shallow_boundary(lender: Path, folder: Path) -> None:
    """Tells `folder` where the history of a shallow `lender` ends."""
    if (lender / "shallow").exists():
        shutil.copyfile(lender / "shallow", folder / "shallow")


def add_packs(git: Git, packs: Sequence[Pack], *options: str) -> None:
    """Adds the packs' objects, each checked for its form and for all that it refers to."""
    if not packs:
        return
    with tempfile.TemporaryFile(dir=git.folder) as joined:
        write_joined(packs, joined)
        index = ("index-pack", "--stdin", "--fix-thin", "--strict", *options)
        read = git(*index, feed=joined, ok=ANY_EXIT)
    if read.code:
        raise Refused(f"git rejects this work ({git_error(read.errors)}): correct or remove that.")


def unbundle(git: Git, work: Work) -> None:
    for commit in filter(None, (work.base, work.head, work.tip, *work.refs.values())):
        commit_id(commit)
    add_packs(git, work.packs)
    if large := work.refs.get(LARGE_FILES_REF):
        git("update-ref", LARGE_FILES_REF, large)


def bundled(git: Git, base: str, commit: str) -> Work:
    """A commit of a bare repository as work on `base`."""
    (git.folder / WORK_REF).write_text(f"{commit}\n")
    large = large_files_in(git, base, commit)
    refs = {LARGE_FILES_REF: large} if large else {}
    wanted = "".join(f"{name}\n" for name in (commit, *refs.values(), f"^{base}"))
    with tempfile.TemporaryFile(dir=git.folder) as file:
        git(*PACK_OBJECTS, feed=wanted.encode(), into=file)
        file.seek(0)
        return Work(base, commit, commit, (Pack.copied_from(file, git.folder),), refs)


def large_files_in(git: Git, base: str, commit: str) -> str:
    """A tree of the work's Git LFS files that the commits after `base` point at, if there are any.

    The work may carry more: those of commits that have been folded away.
    """
    if not (git.folder / LARGE_FILES_REF).exists():
        return ""
    small = ("rev-list", "--objects", "--no-object-names", "--filter=blob:limit=1k")
    contents = git("cat-file", "--batch", feed=git(*small, commit, f"^{base}").raw).raw
    named = set(re.findall(rb"^oid sha256:([0-9a-f]{64})$", contents, re.M))
    rows = [row for row in git("ls-tree", "-z", LARGE_FILES_REF).records if row[-64:] in named]
    return git("mktree", "-z", feed=b"\0".join([*rows, b""])).text if rows else ""


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return older == newer or not git("merge-base", "--is-ancestor", older, newer, ok=(0, 1)).code


def merge_trees(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The merged tree, and the paths that are in conflict there."""
    merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
    merged = git(*merge, ok=(0, 1))
    tree, *conflicts = map(as_text, merged.records)
    # A folder that was renamed two ways conflicts with no path to name.
    return tree, (conflicts or ["."]) if merged.code else []


def signature(name: str = "HQ", email: str = "hq@hq.invalid") -> dict[str, str]:
    return {
        f"GIT_{who}_{part}": value
        for who in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", name), ("EMAIL", email))
    }


def as_message(text: str) -> bytes:
    return f"{text.replace(chr(0), '').strip()}\n".encode(errors="replace")


def commit_tree(git: Git, tree: str, *parents: str, message: str, by: Mapping[str, str]) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return git("commit-tree", *options, tree, feed=as_message(message), env=by).text
