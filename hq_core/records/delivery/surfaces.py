"""The repositories that receive work."""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.delivery import Operation, Surface
from hq_core.model.tasks import Task
from hq_core.records.delivery.kept import is_kept
from hq_core.records.delivery.recipe import Recipe

NAME = re.compile(r"\w[\w.-]{0,59}")
_NAMED = select(Surface).filter_by(name=bindparam("name"))


def require_new_name(tx: Tx, name: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused(f"{name!r} cannot name a surface: use letters, digits, dots and dashes.")
    if tx.scalar(select(Surface.id).filter_by(name=name)):
        raise Refused(f"There is already a surface {name}: change it with `hq surface set`.")


def add_surface(tx: Tx, name: str, location: str, branch: str, recipe: Recipe) -> Surface:
    require_new_name(tx, name)
    if twin := tx.scalar(select(Surface.name).filter_by(location=location, branch=branch)):
        raise Refused(f"That repository is already the surface {twin}: use it, in any goal.")
    surface = Surface(name=name, location=location, branch=branch, recipe=recipe.model_dump())
    tx.add(surface)
    tx.flush()
    return surface


def remove_surface(tx: Tx, surface: Surface) -> None:
    # A task that was merged here can be reopened on another surface.
    acted_here = select(Operation.task_id).filter_by(surface_id=surface.id)
    users = select(Task).where((Task.surface_id == surface.id) | Task.id.in_(acted_here))
    if used := tx.scalar(users.order_by(Task.id).limit(1)):
        raise Refused(f"The work of {used.name} stands on {surface.name}: it cannot be removed.")
    named = select(Command).filter_by(surface_id=surface.id, removed_at=None)
    if command := tx.scalar(named.limit(1)):
        raise Refused(
            f"{command.name} acts on {surface.name}: "
            f"`hq {command.kind} remove {command.name}` first."
        )
    tx.delete(surface)


def all_surfaces(tx: Tx) -> Sequence[Surface]:
    return tx.scalars(select(Surface).order_by(Surface.name)).all()


def find_surface(tx: Tx, name: str) -> Surface:
    if surface := tx.scalar(_NAMED, {"name": name}):
        return surface
    names = ", ".join(each.name for each in all_surfaces(tx))
    fix = f"choose from {names}" if names else "the owner adds one with /surface add"
    raise Refused(f"There is no surface {name!r}: {fix}.")


def recipe_of(surface: Surface | None) -> Recipe:
    return Recipe.model_validate(surface.recipe) if surface else Recipe()


def lacks_first_recipe(surface: Surface) -> bool:
    return surface.is_new and not (surface.recipe.get("setup") or surface.recipe.get("checks"))


def learn_hosts(tx: Tx, surface_id: int, hosts: Iterable[str]) -> list[str]:
    surface = tx.get_one(Surface, surface_id)
    surface.learned_hosts = sorted({*surface.learned_hosts, *hosts})
    return surface.learned_hosts


def note_setup(tx: Tx, surface_id: int, failure: str) -> None:
    """Records why `setup` failed on the base. An empty text means that it passed."""
    tx.get_one(Surface, surface_id).setup_failure = failure


def is_remote(surface: Surface) -> bool:
    return not (surface.location.startswith("/") or is_kept(surface.location))


def merge_queue(task: Task) -> str:
    """The target of each merge and undo, so that a surface has one queue for all goals."""
    return f"surface {task.surface_id}"
