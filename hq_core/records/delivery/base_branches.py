"""A task can start and land on one of the owner's branches, in place of its surface's base."""

from sqlalchemy import inspect

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Surface
from hq_core.model.forges import PullRequest
from hq_core.model.tasks import Task

# A forge keeps each pull request's commits here, also a fork's. Nobody can push to it.
PULL_REFS = "refs/pull/"


def pull_ref(number: int) -> str:
    return f"{PULL_REFS}{number}/head"


def require_writable(branch: str | None) -> None:
    if branch and branch.startswith(PULL_REFS):
        raise Refused(
            "That pull request is closed or comes from a fork, so it can only be read: "
            "give it to a read-only role, or leave `branch` out."
        )


def on_branch(surface: Surface, branch: str | None) -> Surface:
    """The surface with `branch` as its base. That is a copy, and a change to it is not stored."""
    if branch in (None, surface.branch):
        return surface
    copy = Surface(**{key: getattr(surface, key) for key in inspect(Surface).column_attrs.keys()})  # noqa: SIM118
    copy.trunk, copy.branch = surface.branch, str(branch)
    return copy


def surface_for(tx: Tx, work: Task | Operation | PullRequest) -> Surface:
    return on_branch(tx.get_one(Surface, work.surface_id), work.base_branch)


def place_of(tx: Tx, work: Task | Operation) -> str:
    """For the owner: `shop`, `shop (wip)` or `shop (#12)`."""
    surface = surface_for(tx, work)
    if not surface.trunk:
        return surface.name
    is_pull = surface.branch.startswith(PULL_REFS)
    return f"{surface.name} ({'#' + surface.branch.split('/')[2] if is_pull else surface.branch})"
