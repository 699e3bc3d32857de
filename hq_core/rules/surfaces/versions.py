"""A project moves to another version of a toolchain. Its recipe follows at the owner's tap."""

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.surfaces import Errand
from hq_core.rules.surfaces.requests import Wish, start_request


def has_unread_versions(surface: Surface, base: str) -> bool:
    """Only the surface's own base counts, as anyone may have written another branch."""
    has_toolchains = bool(surface.recipe.get("toolchains"))
    return has_toolchains and not surface.trunk and base != surface.versions_read_at


def request_versions(tx: Tx, goal_id: int, surface_id: int, base: str) -> None:
    """A job of its own reads the project's files, so that no role or merge waits for that."""
    if has_unread_versions(surface := tx.get_one(Surface, surface_id), base):
        surface.versions_read_at = base
        start_request(tx, Wish(errand=Errand.VERSIONS, goal_id=goal_id, name=surface.name))
