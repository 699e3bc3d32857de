"""Handing a project to its owner: as files, or to a repository of their own."""

import tempfile
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting
from hq_core.records.delivery.kept import is_kept, kept_head
from hq_core.records.delivery.surfaces import find_surface
from hq_core.rules.forges.forge_link import set_branch, set_hosting
from workers.base.forge_tokens import git_access
from workers.git.bench import Bench
from workers.git.branches import head_of
from workers.git.errors import NoCommit
from workers.git.location import Location, inspect
from workers.git.mirror import Mirror
from workers.git.pushes import push
from workers.git.repository import bundled, init_repository, is_ancestor
from workers.git.secret_scan import find_secrets
from workers.workspace.mirrors import fetch_base


def write_archives(db: Database, settings: Settings, scratch: Path, surface: Surface) -> list[Path]:
    """A zip of the files, and a bundle of the history that `git clone` reads."""
    mirror, head = fetch_base(db, settings, surface)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    git = init_repository(folder / "git", mirror.folder)
    git("update-ref", ref := f"refs/heads/{surface.branch}", head)
    git("symbolic-ref", "HEAD", ref)
    files, history = folder / f"{surface.name}.zip", folder / f"{surface.name}.bundle"
    git("archive", f"--prefix={surface.name}/", f"--output={files}", head)
    git("bundle", "create", "--quiet", str(history), "HEAD", ref)
    return [files, history]


def publish_project(
    db: Database,
    settings: Settings,
    scratch: Path,
    surface: Surface,
    location: str,
    hosting: Hosting | None,
) -> None:
    """It can be repeated after a failure."""
    if not is_kept(surface.location):
        raise Refused(f"{surface.name} is at {surface.location} already.")
    mirror, head = fetch_base(db, settings, surface)
    place = Location(location, git_access(settings, location))
    there = _published_so_far(mirror, place, head)
    _require_no_secret(scratch, mirror, head)
    push(mirror.git, place, surface.branch, head, there)
    with db.write() as tx:
        if kept_head(tx, surface.location) != head:
            raise Refused(f"Work has just landed in {surface.name}: publish it again.")
        moved = find_surface(tx, surface.name)
        moved.location = location
        set_branch(tx, moved, surface.branch, surface.branch)
        set_hosting(tx, moved, hosting)


def _published_so_far(mirror: Mirror, place: Location, head: str) -> str:
    try:
        inspect(place.address, place.access)
    except NoCommit:
        return ""
    there = head_of(
        Mirror(mirror.folder, place.address, mirror.branch, place.access), mirror.branch
    )
    if not (there and mirror.has(there) and is_ancestor(mirror.git, there, head)):
        raise Refused(f"{place} is not empty: make a repository with no README or licence.")
    return there


def _require_no_secret(scratch: Path, mirror: Mirror, head: str) -> None:
    git = init_repository(Path(tempfile.mkdtemp(dir=scratch)), mirror.folder)
    first = git("rev-list", "--max-parents=0", head).text.split()[-1]
    with Bench.open(scratch, mirror, bundled(git, first, head)) as bench:
        if secrets := find_secrets(bench, scratch):
            raise Refused(
                f"Its history holds what looks like a secret, in {secrets[0].path}: "
                "take its archive, and publish what you choose of that yourself."
            )
