"""The owner's own files, when the branch to land on is checked out."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from workers.base.git_command import ANY_EXIT, Git, as_text, git_error
from workers.git import checkout_rollback
from workers.git.checkout_lock import exclusive_checkout, locked_index
from workers.git.errors import InTheWay, listed
from workers.git.location import Location
from workers.git.refs import own_folder

UNFINISHED = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


@contextmanager
def updated_checkouts(
    place: Location, branch: str, bench: Git, old: str, new: str
) -> Iterator[None]:
    """Updates each checkout of the branch, and puts it back if the body fails.

    The files go first, as a branch ahead of its files would have the owner's next commit undo
    the work.
    """
    with ExitStack() as held, ExitStack() as undo:
        tops = _checkouts(place, f"refs/heads/{branch}")
        checkouts = [held.enter_context(exclusive_checkout(place, top)) for top in tops]
        if checkouts:
            raw = bench("diff-tree", "-r", "-z", "--no-renames", old, new).records
            changes = {path: entry.split() for entry, path in zip(raw[::2], raw[1::2], strict=True)}
        for git in checkouts:
            checkout_rollback.roll_back(place, git)
            undo.callback(checkout_rollback.roll_back, place, git)
            with locked_index(place, git) as locked:
                if unsaved := _endangered_paths(locked, changes):
                    raise InTheWay(
                        f"Unsaved changes in {git.folder} are in the way ({listed(unsaved)}): "
                        "commit, stash or move them, then merge again."
                    )
                _copy_objects(bench, git, old, new)
                checkout_rollback.begin(place, git, old, new)
                _write_files(locked, old, new)
        yield
        undo.pop_all()
        for git in checkouts:
            checkout_rollback.forget(git)


def _copy_objects(bench: Git, git: Git, old: str, new: str) -> None:
    pack = bench("pack-objects", "-q", "--revs", "--stdout", feed=f"{new}\n^{old}\n".encode())
    git("unpack-objects", "-q", feed=pack.raw)


def _write_files(git: Git, old: str, new: str) -> None:
    moved = git("read-tree", "-mu", "--no-recurse-submodules", old, new, ok=ANY_EXIT)
    if moved.code:
        raise InTheWay(
            f"The files in {git.folder} cannot be updated ({git_error(moved.errors)}): "
            "clear that, then merge again."
        )


def _checkouts(place: Location, ref: str) -> Iterator[Path]:
    if not place.path:
        return
    listing = place.inside(place.path)("worktree", "list", "--porcelain", "-z").raw
    for block in os.fsdecode(listing).split("\0\0")[:-1]:
        facts = dict(line.partition(" ")[::2] for line in block.split("\0"))
        folder, on_branch = Path(facts["worktree"]), facts.get("branch") == ref
        if not (on_branch or "detached" in facts) or not folder.exists():
            continue
        # For a submodule or a separate git folder, git lists that folder in place of the files.
        top = folder if (folder / ".git").exists() else place.path
        state = own_folder(top)
        # A rebase detaches HEAD, and at its end sets the branch over whatever landed.
        rebased = any(name.read_text().strip() == ref for name in state.glob("rebase-*/head-name"))
        for marker, operation in UNFINISHED.items():
            if (on_branch or rebased) and (state / marker).exists():
                raise InTheWay(
                    f"A {operation} is under way in {top}: finish or abort it, then merge again."
                )
        if on_branch:
            yield top


def _endangered_paths(git: Git, changes: dict[bytes, list[bytes]]) -> list[str]:
    """`changes` maps a path to its old mode, new mode, old id, new id and status letter."""
    added = [path for path, change in changes.items() if change[4] == b"A"]
    new_folders = {folder for path in added for folder in _folders_of(path)}
    found = set()
    status = ("status", "--porcelain=2", "-z", "-uno", "--no-renames", "--ignore-submodules=dirty")
    for record in git(*status).records:
        if record.startswith(b"u "):
            found.add(record.split(b" ", 10)[-1])
        elif record.startswith(b"1 "):
            _, letters, *_, staged, path = record.split(b" ", 8)
            if path in changes:
                if letters[1:] != b"." or staged != changes[path][3]:
                    found.add(path)
            elif path in new_folders or not changes.keys().isdisjoint(_folders_of(path)):
                found.add(path)
    # git itself overwrites an ignored file without a word.
    top = os.fsencode(git.folder) + b"/"
    taken = [path for path in added if os.path.lexists(top + path)]
    for folder in new_folders:
        there = Path(os.fsdecode(top + folder))
        if there.is_symlink() or there.is_file():
            taken.append(folder)
    if taken:
        others = ("--literal-pathspecs", "ls-files", "-z", "--others", "--")
        found.update(git(*others, *map(os.fsdecode, taken)).records)
    return sorted(map(as_text, found))


def _folders_of(path: bytes) -> Iterator[bytes]:
    while path := path.rpartition(b"/")[0]:
        yield path
