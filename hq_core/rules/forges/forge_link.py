"""Tying a surface to its forge and its branch."""

from sqlalchemy import delete, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting, OnDefaultBranch, PullRequest, Standing
from hq_core.model.tasks import task_name


def set_hosting(tx: Tx, surface: Surface, hosting: Hosting | None) -> None:
    if hosting:
        hosting.surface_id = surface.id
        tx.merge(hosting)
        return
    watched = select(PullRequest).filter_by(surface_id=surface.id)
    for pull in tx.scalars(watched.where(PullRequest.poll_at.is_not(None))):
        if pull.standing is Standing.CLOSING:
            if not pull.failures:  # else the forge may be gone for good
                raise Refused("A pull request is being closed: try again while `hq up` runs.")
            pull.standing = Standing.CLOSED
        elif pull.standing is not Standing.MERGED:
            raise Refused(
                f"{task_name(pull.task_id)} has a pull request: merge or cancel it first."
            )
        pull.poll_at = None
    tx.execute(delete(Hosting).filter_by(surface_id=surface.id))


def set_branch(tx: Tx, surface: Surface, branch: str, default_branch: str) -> None:
    surface.branch = branch
    tx.execute(delete(OnDefaultBranch).filter_by(surface_id=surface.id))
    if branch == default_branch:
        tx.add(OnDefaultBranch(surface_id=surface.id))
