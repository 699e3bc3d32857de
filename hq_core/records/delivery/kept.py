"""The repositories that HQ keeps itself. They live in Postgres, so each backup holds them."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Unavailable
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Surface
from hq_core.model.surfaces import KeptCommit
from hq_core.records.delivery.packs import store_packs
from hq_core.records.delivery.work import Work

KEPT = "hq://"


def is_kept(location: str) -> bool:
    return location.startswith(KEPT)


def kept_commits(tx: Tx, location: str) -> Sequence[KeptCommit]:
    """The oldest first."""
    commits = select(KeptCommit).join(Surface).where(Surface.location == location)
    return tx.scalars(commits.order_by(KeptCommit.id)).all()


def kept_head(tx: Tx, location: str) -> str:
    commits = select(KeptCommit.commit).join(Surface).where(Surface.location == location)
    return tx.scalar(commits.order_by(KeptCommit.id.desc()).limit(1)) or ""


def keep(tx: Tx, location: str, work: Work) -> bool:
    """Moves the branch to the work's tip, but only from its base. Says whether it did."""
    surface = tx.scalar(select(Surface).filter_by(location=location))
    if surface is None:
        raise Unavailable(f"{location} has just been published: try again.")
    if kept_head(tx, location) != work.base:
        return False
    store_packs(tx, work.packs)
    packs = [pack.entry for pack in work.packs]
    tx.add(KeptCommit(surface_id=surface.id, commit=work.tip, packs=packs))
    return True
