"""A repository's folders and refs as plain files, which costs no process."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from hq_core.base.errors import Refused

# The rules of `git check-ref-format`.
NO_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|(^|/)(\.|/|$)|\.lock(/|$)|\.$")


def branch_ref(branch: str) -> str:
    if NO_BRANCH.search(branch):
        raise Refused(f"{branch!r} cannot name a git branch: use letters, digits and dashes.")
    return f"refs/heads/{branch}"


def own_folder(top: Path) -> Path:
    """Where a checkout keeps its HEAD and its index. A bare repository is its own."""
    dot_git = top / ".git"
    if dot_git.is_file():
        return top / os.fsdecode(dot_git.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return dot_git if dot_git.exists() else top


def shared_folder(top: Path) -> Path:
    """Where a repository keeps what all its checkouts share: objects, branches and tags."""
    own = own_folder(top)
    if (own / "commondir").exists():
        return own / os.fsdecode((own / "commondir").read_bytes()).rstrip("\r\n")
    return own


def read_ref(folder: Path, ref: str) -> str | None:
    with suppress(FileNotFoundError):
        return (folder / ref).read_text().strip()
    listed = (folder / "packed-refs").read_text(errors="replace")
    packed = re.search(rf"^(\w+) {re.escape(ref)}$", listed, re.M)
    return packed[1] if packed else None


def write_ref(folder: Path, ref: str, commit: str) -> None:
    """Writes a ref with no lock, so use it only in a repository that nobody else uses yet."""
    (folder / ref).parent.mkdir(parents=True, exist_ok=True)
    (folder / ref).write_text(f"{commit}\n")


def mark_of_tags(folder: Path) -> str:
    """Changes whenever a tag does, as git writes a ref by putting a new file in its place."""
    digest = hashlib.sha256()
    for file in (*folder.glob("packed-refs"), *sorted(folder.glob("refs/tags/**/*"))):
        status = file.stat()
        digest.update(ascii((str(file), status.st_ino, status.st_mtime_ns)).encode())
    return digest.hexdigest()
