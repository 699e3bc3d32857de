"""Taking back an update of the owner's checkout that a crash or a failure has cut short.

A note in the checkout's git folder names the update from before the first file is written until
the branch has moved. Only what HQ itself wrote is taken back: the owner may have worked since.
"""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hq_core.base.errors import HQError, Unavailable
from workers.base.git_command import ANY_EXIT, Git
from workers.git.checkout_lock import COPY, create, exclusive_checkout, is_left_locked, locked_index
from workers.git.errors import InTheWay
from workers.git.location import Location
from workers.git.refs import own_folder, shared_folder

NOTE = "hq-update"
BLOCK_BYTES = 512  # A write that a crash or a full disk cuts short ends on a block.
SUBMODULE, ABSENT = b"160000", b"000000"


def begin(place: Location, git: Git, old: str, new: str) -> None:
    create(place, own_folder(git.folder) / NOTE, f"{old} {new}\n".encode())


def forget(git: Git) -> None:
    (own_folder(git.folder) / NOTE).unlink(missing_ok=True)


def repair_checkouts(place: Location) -> None:
    """Mends each checkout, also where no merge is to follow. It starts no git if all is well."""
    if not place.path:
        return
    shared = shared_folder(place.path)
    for own in (shared, *shared.glob("worktrees/*")):
        # Whatever hinders this is told to the owner when it hinders a merge.
        with suppress(HQError, OSError):
            if (own / NOTE).exists() or is_left_locked(own):
                with exclusive_checkout(place, _top_of(own, place.path)) as git:
                    roll_back(place, git)


def roll_back(place: Location, git: Git) -> None:
    """Rolls an update back.

    Call it inside `exclusive_checkout`. It can itself be cut short and done again.
    """
    note = own_folder(git.folder) / NOTE
    if not note.exists():
        return
    ends = note.read_text().split()
    if len(ends) == 2 and not git("rev-list", "--no-walk", *ends, ok=ANY_EXIT).code:
        old, new = ends
        try:
            with locked_index(place, git) as held:
                _restore(held, old, new)
        except Unavailable as failure:
            raise InTheWay(
                f"HQ cannot yet put back the files that it began to update in {git.folder}. "
                f"{failure}"
            ) from None
    forget(git)


def _top_of(own: Path, surface: Path) -> Path:
    if own.samefile(own_folder(surface)):
        return surface
    if (own / "gitdir").exists():
        return (own / os.fsdecode((own / "gitdir").read_bytes()).rstrip("\n")).parent
    return own.parent


def _restore(git: Git, old: str, new: str) -> None:
    raw = git("diff-tree", "-r", "-z", "--no-renames", old, new).records
    changes = {path: entry[1:].split() for entry, path in zip(raw[::2], raw[1::2], strict=True)}
    # What has been committed since, or staged in a third form, is the owner's.
    theirs = _differing(git, "diff-tree", "-r", old, "HEAD") | (
        _differing(git, "diff-index", "--cached", old)
        & _differing(git, "diff-index", "--cached", new)
    )
    changes = {path: change for path, change in changes.items() if path not in theirs}
    if not changes:
        return
    written = {
        path: change for path, change in changes.items() if change[1] not in (ABSENT, SUBMODULE)
    }
    for path in _files_written_by_hq(git, new, written):
        file = git.folder / os.fsdecode(path)
        file.unlink()
        with suppress(OSError):
            os.removedirs(file.parent)
    reset = ("--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul")
    git(*reset, old, feed=b"\0".join(changes))
    deleted = git("ls-files", "-z", "--deleted").records
    missing = [path for path in deleted if path in changes and _is_free(git.folder, path)]
    if missing:
        git("checkout-index", "-u", "-z", "--stdin", feed=b"\0".join(missing))


def _differing(git: Git, command: str, *arguments: str) -> set[bytes]:
    return set(git(command, "-z", "--name-only", "--no-renames", *arguments).records)


def _files_written_by_hq(git: Git, new: str, written: dict[bytes, list[bytes]]) -> list[bytes]:
    """The files that hold their new content, or the start of it."""
    if not written:
        return []
    index = own_folder(git.folder) / f"{COPY}-new"
    probe = replace(git, env={**(git.env or {}), "GIT_INDEX_FILE": str(index)})
    entries = (b"%s %s\t%s\0" % (change[1], change[3], path) for path, change in written.items())
    probe("update-index", "-z", "--index-info", feed=b"".join(entries))
    probe("update-index", "-q", "--refresh")
    listed = probe("diff-files", "-z", "--name-status").records
    letters = dict(zip(listed[1::2], listed[::2], strict=True))
    return [
        path
        for path in written
        if path not in letters or (letters[path] == b"M" and _is_cut_short(git, new, path))
    ]


def _is_cut_short(git: Git, new: str, path: bytes) -> bool:
    file = git.folder / os.fsdecode(path)
    if file.is_symlink() or not file.is_file() or file.stat().st_size % BLOCK_BYTES:
        return False
    start = file.read_bytes()
    whole = git("cat-file", "--filters", f"{new}:{os.fsdecode(path)}").raw
    return len(start) < len(whole) and whole.startswith(start)


def _is_free(top: Path, path: bytes) -> bool:
    """Whether a file can be made there without replacing one of the owner's."""
    folders = (top / folder for folder in Path(os.fsdecode(path)).parents[:-1])
    return not any(folder.is_symlink() or folder.is_file() for folder in folders)
