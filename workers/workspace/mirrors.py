"""Where this host keeps its copy of a surface."""

import hashlib
from pathlib import Path

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.model.forges import OnDefaultBranch
from hq_core.records.delivery.kept import is_kept
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.delivery.work import Change, Work
from workers.base.forge_tokens import git_access
from workers.git import checkout_rollback
from workers.git.bench import Bench
from workers.git.errors import BranchGone
from workers.git.kept import KeptMirror
from workers.git.location import inspect
from workers.git.mirror import Mirror


def surface_folder(settings: Settings, surface: Surface) -> Path:
    """The folder is named after the repository's location.

    So a restored database cannot meet another repository's copy.
    """
    base = surface.trunk or surface.branch
    digest = hashlib.sha256(f"{surface.location}\n{base}".encode()).hexdigest()
    return settings.home / "surfaces" / digest[:16]


def mirror_of(settings: Settings, surface: Surface) -> Mirror:
    folder = surface_folder(settings, surface)
    if is_kept(surface.location):
        return KeptMirror(folder / "mirror", settings, surface.location, surface.branch)
    access = git_access(settings, surface.location)
    return Mirror(folder / "mirror", surface.location, surface.branch, access, surface.trunk)


def mirror_if_any(settings: Settings, surface: Surface | None) -> Mirror | None:
    """Work with no surface, such as a letter, has no history to start from."""
    return mirror_of(settings, surface) if surface else None


def fetch_base(db: Database, settings: Settings, surface: Surface) -> tuple[Mirror, str]:
    """The base's commit now. If the default branch was renamed, the surface follows it."""
    if surface.trunk:
        with db.read() as tx:
            own = tx.get_one(Surface, surface.id)
        surface.trunk = fetch_base(db, settings, own)[0].branch
        mirror = mirror_of(settings, surface)
        return mirror, mirror.fetch()
    mirror = mirror_of(settings, surface)
    checkout_rollback.repair_checkouts(mirror.location)
    try:
        return mirror, mirror.fetch()
    except BranchGone:
        _, default = inspect(surface.location, mirror.location.access)
        with db.write(wake=False) as tx:
            if not tx.get(OnDefaultBranch, surface.id):
                raise
            tx.get_one(Surface, surface.id).branch = surface.branch = default
    mirror = mirror_of(settings, surface)
    return mirror, mirror.fetch()


def change_of(settings: Settings, scratch: Path, surface: Surface | None, work: Work) -> Change:
    """Reads the change from a snapshot, so that watching never enters a clone."""
    with Bench.open(scratch, mirror_if_any(settings, surface), work) as bench:
        return bench.change(recipe_of(surface))
