"""Git LFS. The base's large files are kept beside the mirror, and new ones ride with the work."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.records.delivery.work import LARGE_FILES_ASIDE_REF, LARGE_FILES_REF, WORK_REF
from workers.base.git_command import ANY_EXIT, NO_CONFIG, Git
from workers.base.programs import installed
from workers.git.location import Location
from workers.git.mirror import Mirror
from workers.git.repository import large_files_in
from workers.sandbox.box import Mount

PROGRAM = "/hq-git/git-lfs"
STORE = "/hq-git/lfs"  # git-lfs looks for borrowed files beside borrowed objects
FILTER = f"""\
[filter "lfs"]
process = {PROGRAM} filter-process
required = true
[lfs]
skipDownloadErrors = true
[alias]
lfs = !{PROGRAM}
"""
DAMAGED = "A Git LFS file of the work is damaged: add that file again."
HOOKS = ("pre-push", "post-checkout", "post-commit", "post-merge")


def is_used(clone: Git) -> bool:
    index = clone.folder / ".git/index"
    if not index.exists() or b".gitattributes" not in index.read_bytes():
        return False
    search = ("grep", "-q", "--cached", "filter=lfs", "--", "*.gitattributes")
    return not clone(*search, ok=(0, 1), env={"GIT_LITERAL_PATHSPECS": "0"}).code


def fetch(mirror: Mirror, commit: str) -> None:
    done = mirror.folder / "lfs/fetched" / commit
    if done.exists():
        return
    place = mirror.location
    git = Git(mirror.folder, _with_lfs(place.env))
    fetched = git(*_endpoint_options(place), "fetch", "origin", commit, ok=ANY_EXIT)
    if fetched.code:
        raise place.unreachable(fetched.errors)
    done.parent.mkdir(parents=True, exist_ok=True)
    done.touch()


def fill(clone: Git, mirror: Mirror, base: str) -> None:
    """Puts content in place of a fresh clone's pointers."""
    fetch(mirror, base)
    own = clone.folder / ".git"
    for hook in HOOKS:  # or git-lfs writes its own, which fail when it is not on PATH
        (own / "hooks" / hook).write_text("#!/bin/sh\n")
        (own / "hooks" / hook).chmod(0o755)
    (own / "lfs").mkdir(exist_ok=True)
    for ref in (LARGE_FILES_REF, LARGE_FILES_ASIDE_REF):
        if (own / ref).exists():
            _unpack(Git(own), own / "lfs", ref)
    git = Git(clone.folder, _with_lfs({"PATH": os.environ.get("PATH", os.defpath), **NO_CONFIG}))
    filters = ("filter.lfs.process=git-lfs filter-process", "filter.lfs.clean=git-lfs clean -- %f")
    for store in (mirror.folder / "lfs", own / "lfs"):
        git("-c", filters[0], "-c", filters[1], "-c", f"lfs.storage={store}", "lfs", "checkout")


def mounts(mirror: Mirror) -> tuple[Mount, ...]:
    return Mount(_folder() / "git-lfs", PROGRAM), Mount(mirror.folder / "lfs", STORE)


def upload(bench: Git, place: Location, base: str, commit: str) -> None:
    """Sends the large files that the commits after `base` point at, which must arrive first."""
    if not (tree := large_files_in(bench, base, commit)):
        return
    files = _unpack(bench, bench.folder / "lfs", tree)
    if place.path:
        theirs = place.inside(place.path)
        for file in files:
            with file.open("rb") as content:
                theirs("lfs", "clean", feed=content, env=_with_lfs(place.env))
        return
    # git-lfs takes its server from HEAD's .lfsconfig, which must be the owner's, not the agent's.
    (bench.folder / WORK_REF).write_text(f"{base}\n")
    git = Git(bench.folder, _with_lfs(place.env))
    names = [file.name for file in files]
    sent = git(*_endpoint_options(place), "push", "--object-id", "origin", *names, ok=ANY_EXIT)
    if sent.code:
        raise place.unreachable(sent.errors)


def _unpack(git: Git, store: Path, tree: str) -> list[Path]:
    files = []
    for row in git("ls-tree", tree).text.splitlines():
        *_, blob, name = row.split()
        if not re.fullmatch("[0-9a-f]{64}", name):
            raise Refused(DAMAGED)
        file = store / "objects" / name[:2] / name[2:4] / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("w+b") as content:
            git("cat-file", "blob", blob, into=content)
            content.seek(0)
            if hashlib.file_digest(content, "sha256").hexdigest() != name:
                raise Refused(DAMAGED)
        files.append(file)
    return files


def _endpoint_options(place: Location) -> tuple[str, ...]:
    url = f"file://{place.path}" if place.path else place.address
    settings = (f"remote.origin.url={url}", "lfs.storage=lfs", "core.hooksPath=hooks")
    return (*(word for setting in settings for word in ("-c", setting)), "lfs")


def _folder() -> Path:
    return installed("git-lfs", ("git-lfs >=3.7.1",)) / "bin"


def _with_lfs(env: Mapping[str, str]) -> dict[str, str]:
    return {**env, "PATH": f"{_folder()}{os.pathsep}{env.get('PATH', os.defpath)}"}
