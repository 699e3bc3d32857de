"""Work going to the owner's hands and coming back."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.records.delivery.findings import blocks_submission, describe_problems
from hq_core.records.delivery.work import Work
from workers.base.git_command import Git, owners_environment
from workers.git import lfs
from workers.git.checkout import lay_out
from workers.git.mirror import Mirror
from workers.git.owners_rules import global_ignore_rules, ignore_rules
from workers.git.repository import copy_shallow_boundary, is_ancestor
from workers.git.snapshot import SCOPES, SnapshotRepository


def give(work: Work, mirror: Mirror | None, branch: str, folder: Path) -> None:
    """Makes an ordinary clone that needs nothing of HQ's, with the files as the agent left them."""
    folder = folder.absolute()
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not an empty folder: name a new one.")
    git = Git(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        git("init", "-q")
        if mirror:
            mirror.ensure(work.base)
            copy_shallow_boundary(mirror.folder, folder / ".git")
            mirror.share_tags(folder / ".git")
            history = f"{work.base}\n".encode()
            pack = str(folder / ".git/objects/pack/pack")
            borrowed = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{mirror.folder}/objects"'}
            options = ("-q", "--all", "--delta-base-offset")
            git("pack-objects", *options, pack, feed=history, env=borrowed)
            git("remote", "add", "--", "origin", str(mirror.location))
            git("update-ref", f"refs/remotes/origin/{mirror.branch}", work.base)
        lay_out(git, mirror, branch, work)
        for hook in lfs.HOOKS:  # the owner's git-lfs writes its own
            (folder / ".git/hooks" / hook).unlink(missing_ok=True)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        if existed:
            folder.mkdir(exist_ok=True)
        raise


def take_back(
    folder: Path,
    mirror: Mirror | None,
    base: str,
    test_only: Sequence[str] = (),
    given: Work | None = None,
) -> Work:
    """Collects the owner's commits and uncommitted files. Their folder is only read."""
    folder = folder.absolute()
    if not (folder / ".git").is_dir():
        raise Refused(f"{folder} is not a git clone: name the folder that the work was taken to.")
    newest = base
    if mirror:
        mirror.ensure(base)
        # The owner may have pulled, and what they pulled is not their work.
        if is_ancestor(mirror.git, base, now := mirror.fetch()):
            newest = now
    with tempfile.TemporaryDirectory(prefix="hq-handover-") as scratch:
        large_files = mirror is not None and (mirror.folder / "lfs").exists()
        keeper = SnapshotRepository(
            folder=Path(scratch) / "keeper",
            files=folder,
            mirror=mirror,
            author="HQ",
            branch="",
            last=given or Work.none_on(base),
            base=newest,
            parents=[],
            large_files=large_files,
        )
        keeper.lay()
        keeper.ignore(ignore_rules(mirror) if mirror else _global_ignore_rules())
        keeper.keep_out(test_only)
        # The owner is there to put right what cannot be saved, so nothing is given up.
        work = keeper.snapshot("Keep the owner's uncommitted files", SCOPES[:1])
    if blocks_submission(work):
        raise Refused(describe_problems(work, "", submitting=True))
    return work


def _global_ignore_rules() -> bytes:
    return global_ignore_rules(Git(Path("/"), owners_environment()))
