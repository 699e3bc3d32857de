"""A project with no history: one that HQ keeps, or an empty repository of the owner's."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.records.delivery.kept import KEPT, keep
from hq_core.records.delivery.packs import Pack
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import add_surface
from hq_core.records.delivery.work import Work
from workers.base.forge_tokens import git_access
from workers.base.git_command import Git
from workers.git.errors import NoCommit
from workers.git.kept import KEPT_BRANCH
from workers.git.location import Location, inspect
from workers.git.pushes import push
from workers.git.repository import PACK_OBJECTS, commit_tree, init_repository, signature
from workers.sandbox.toolchain_supply import supply

ABOUT = "A new project."


def start_project(
    db: Database, settings: Settings, scratch: Path, name: str, toolchains: Sequence[str] = ()
) -> Surface:
    recipe = Recipe(toolchains=tuple(toolchains))
    supply(recipe.toolchains)
    git, commit = _first_commit(scratch)
    with tempfile.TemporaryFile(dir=scratch) as file:
        git(*PACK_OBJECTS, feed=f"{commit}\n".encode(), into=file)
        file.seek(0)
        work = Work("", commit, commit, (Pack.copied_from(file, scratch),))
    with db.write() as tx:
        surface = add_surface(tx, name, KEPT + name, KEPT_BRANCH, recipe)
        surface.about, surface.is_new = ABOUT, True
        keep(tx, surface.location, work)
    return surface


def begin_if_empty(settings: Settings, scratch: Path, location: str, branch: str | None) -> bool:
    """Work needs a base, so a repository with no commit gets one that holds no file."""
    place = Location(location, git_access(settings, location))
    try:
        inspect(location, place.access)
    except NoCommit:
        if place.path and not branch:
            branch = place.inside(place.path)("symbolic-ref", "--short", "HEAD").text
        git, commit = _first_commit(scratch)
        push(git, place, branch or KEPT_BRANCH, commit, "", "receive.denyCurrentBranch=ignore")
        return True
    return False


def _first_commit(scratch: Path) -> tuple[Git, str]:
    git = init_repository(Path(tempfile.mkdtemp(dir=scratch)))
    tree = git("hash-object", "-w", "-t", "tree", "/dev/null").text
    return git, commit_tree(git, tree, message="Start the project", by=signature())
