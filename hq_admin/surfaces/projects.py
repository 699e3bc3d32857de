"""The commands for a project that HQ keeps, and for a recipe that a role works out."""

import shutil
from pathlib import Path

from hq_admin.connect import database
from hq_admin.output import echo
from hq_admin.surfaces.forges import ForgeOptions, connect_forge
from hq_admin.surfaces.setup import scratch_in
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.goals.find_goal import find_goal
from hq_core.rules.surfaces.drafts import say_started, start_repair
from workers.base.git_address import without_token
from workers.base.git_command import Git
from workers.git.location import normalised
from workers.surfaces.copies import publish_project, write_archives
from workers.surfaces.new_projects import start_project
from workers.workspace.mirrors import fetch_base


def start(name: str, toolchains: tuple[str, ...]) -> None:
    with database() as (settings, db), scratch_in(settings) as scratch:
        start_project(db, settings, scratch, name, toolchains)
    echo(f"Started {name}. HQ keeps it; `hq surface clone {name}` gives you a copy.")


def repair(name: str, goal: str | None) -> None:
    with database() as (_, db), db.write() as tx:
        task = start_repair(tx, find_goal(tx, goal).id, find_surface(tx, name))
        say_started(tx, task)
    echo(f"{task.name} works out its recipe, which comes to the chat with a button.")


def clone(name: str, folder: Path) -> None:
    with database() as (settings, db):
        mirror, _ = fetch_base(db, settings, _surface(db, name))
    place = mirror.location
    Git(Path.cwd(), place.env)(
        "clone", "--quiet", "--no-hardlinks", "--", place.address, str(folder)
    )
    echo(f"Cloned into {folder}.")


def archive(name: str, folder: Path) -> None:
    with database() as (settings, db), scratch_in(settings) as scratch:
        for file in write_archives(db, settings, scratch, _surface(db, name)):
            echo(str(_copy(file, folder)))


def publish(name: str, location: str, wish: ForgeOptions) -> None:
    location, token = without_token(location.strip())
    location = normalised(location)
    with database() as (settings, db), scratch_in(settings) as scratch:
        surface = _surface(db, name)
        hosting = connect_forge(settings, location, wish, token)
        publish_project(db, settings, scratch, surface, location, hosting)
    echo(f"{name} now lives at {location}.")


def _surface(db: Database, name: str) -> Surface:
    with db.read() as tx:
        return find_surface(tx, name)


def _copy(file: Path, folder: Path) -> Path:
    target = folder / file.name
    try:
        with file.open("rb") as source, target.open("xb") as copy:
            shutil.copyfileobj(source, copy)
    except OSError as failure:
        raise Refused(f"Cannot write {target} ({failure.strerror}): name another folder.") from None
    return target
