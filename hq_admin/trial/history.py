"""A surface's past: the commits that may make a case, and the repository as it once stood."""

import re
from pathlib import Path

from hq_admin.trial.record import Case
from hq_core.base.limits import MESSAGE_CHARACTERS, TRIAL_FILES, TRIAL_HISTORY
from hq_core.records.delivery.changed_files import PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from workers.base.git_command import as_text
from workers.git import lfs
from workers.git.mirror import Mirror
from workers.git.repository import init_repository

# Commits that change only these beside their tests are many, and none is worth a run.
NO_CODE = re.compile(r".*\.(md|rst|adoc)|docs/.*|requirements.*", re.IGNORECASE | re.DOTALL)


def candidates(mirror: Mirror, head: str, kinds: PathKinds) -> list[Case]:
    """The commits that change both code and tests, newest first."""
    log = mirror.git(
        "log", "-z", "--no-merges", "--min-parents=1", f"--max-count={TRIAL_HISTORY}",
        "--name-only", "--no-renames", "--format=%x00%H %P%n%B", head,
    )  # fmt: skip
    found = []
    for entry in as_text(b"\0" + log.raw).split("\0\0")[1:]:
        heading, *names = entry.removesuffix("\0").split("\0")
        ids, _, message = heading.partition("\n")
        paths = [name.removeprefix("\n") for name in names]
        if len(paths) > TRIAL_FILES or not 0 < len(message.strip()) <= MESSAGE_CHARACTERS:
            continue
        changed = {kinds.of(path) for path in paths if not NO_CODE.fullmatch(path)}
        if {PathKind.CODE, PathKind.TEST} <= changed:
            commit, parent = ids.split()
            found.append(Case(commit=commit, parent=parent, message=message.strip()))
    return found


def cut_history(mirror: Mirror, commit: str, folder: Path, *, needed: list[str]) -> None:
    """Makes a repository that ends at `commit`. It holds no later object or tag.

    The Git LFS files of the commits that are `needed` can be fetched from it.
    """
    git = init_repository(folder)
    tags = mirror.git("for-each-ref", "--merged", commit, "--format=%(refname)", "refs/tags")
    branch = f"refs/heads/{mirror.branch}"
    wanted = [f"{commit}:{branch}", *(f"{tag}:{tag}" for tag in tags.text.splitlines())]
    fetch = ("fetch", "--quiet", "--no-tags", "--update-shallow", "--stdin", str(mirror.folder))
    git(*fetch, feed="\n".join(wanted).encode())
    git("symbolic-ref", "HEAD", branch)
    # A submodule's relative address is read from here.
    git("config", "remote.origin.url", mirror.location.address)
    if with_large_files := [each for each in needed if _uses_lfs(mirror, each)]:
        for each in with_large_files:
            lfs.fetch(mirror, each)
        (folder / "lfs").symlink_to(mirror.folder / "lfs")


def _uses_lfs(mirror: Mirror, commit: str) -> bool:
    return b"filter=lfs" in (mirror.read(commit, ".gitattributes") or b"")
