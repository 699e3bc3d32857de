"""Which workers are there, and how much they can take."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select

from hq_core.jobs.tables import Host
from hq_core.storage.database import Tx

PRESENCE = timedelta(seconds=15)


def report_in(tx: Tx, name: str, slots: int, unseen_surfaces: Sequence[str] = ()) -> bool:
    """True when the host is new, or back."""
    known = tx.get(Host, name)
    is_news = known is None or known.seen_at <= tx.now - PRESENCE
    tx.merge(Host(name=name, slots=slots, unseen_surfaces=list(unseen_surfaces), seen_at=tx.now))
    return is_news


def sign_off(tx: Tx, name: str) -> None:
    tx.execute(delete(Host).where(Host.name == name))


def present_hosts(tx: Tx) -> Sequence[Host]:
    return tx.scalars(select(Host).where(Host.seen_at > tx.now - PRESENCE)).all()
