"""Files that the owner's git passes through a filter, such as git-crypt, which HQ cannot run."""

import os
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from hq_core.base.errors import Refused
from workers.base.git_command import Git, as_text
from workers.git.bench import Bench
from workers.git.errors import listed
from workers.git.mirror import Mirror
from workers.git.owners_rules import attribute_rules, required_filters

OTHER_THAN_LFS = re.compile(rb"filter=(?!lfs(\s|$))")
# A repository at a URL does not say which filters are required, and these always are.
ENCRYPTING = re.compile(r"crypt|sops|strongbox|secret|vault|gpg|openssl|(\b|_)age(\b|_)", re.I)


def refuse_unfiltered(bench: Bench, mirror: Mirror, judged: Callable[[], str]) -> None:
    """Looks at each commit of the work that came after the one which `judged` gives."""
    git, work = bench.git, bench.work
    paths, own_rules = _written(git, work.tip, work.base), attribute_rules(mirror)
    # The base's attributes count too, or deleting them would let plain text through.
    commits = (work.base, work.tip)
    if not paths or not OTHER_THAN_LFS.search(own_rules + _attribute_files(git, commits, paths)):
        return
    if commit := judged():
        paths = _written(git, work.tip, work.base, commit)
    required = required_filters(mirror)
    for commit in commits:
        for name, held in _by_filter(git, commit, paths, own_rules).items():
            if name != "lfs" and (name in required or ENCRYPTING.search(name)):
                raise Refused(
                    f"{listed(held)} must pass through the git filter {name}, which only the "
                    "owner's git can run, and would land unfiltered: take that out of the files "
                    "and of every commit, and say in the summary what the owner should put there."
                )


def _written(git: Git, tip: str, *since: str) -> list[bytes]:
    listing = ("log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=d", "-c")
    return sorted(set(git(*listing, "--ignore-missing", tip, "--not", *since).records) - {b""})


def _attribute_files(git: Git, commits: tuple[str, ...], paths: list[bytes]) -> bytes:
    folders = {folder for path in paths for folder in PurePosixPath(os.fsdecode(path)).parents}
    asked = (f"{commit}:{folder / '.gitattributes'}\0" for commit in commits for folder in folders)
    return git("cat-file", "--batch", "-z", feed=os.fsencode("".join(asked))).raw


def _by_filter(git: Git, commit: str, paths: list[bytes], own_rules: bytes) -> dict[str, list[str]]:
    rules = git.folder / "info/attributes"
    before = rules.read_bytes()
    rules.write_bytes(own_rules)
    try:
        git("read-tree", commit)
        feed = b"".join(path + b"\0" for path in paths)
        said = git("check-attr", "-z", "--cached", "--stdin", "filter", feed=feed).records
    finally:
        rules.write_bytes(before)
        (git.folder / "index").unlink(missing_ok=True)
    found: dict[str, list[str]] = {}
    for path, name in zip(said[::3], said[2::3], strict=True):
        found.setdefault(as_text(name), []).append(as_text(path))
    return found
