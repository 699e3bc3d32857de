"""Finding sources, and the events behind a task."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Scope
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.model.tasks import Task
from hq_core.records.budgets.balances import Balance, balances
from hq_core.records.chat.language import phrase
from hq_core.records.inbox.words import with_attached
from hq_core.records.tasks.graph import lineage_of

_STANDING = select(EventSource).where(~EventSource.removed).order_by(EventSource.name)
_NAMED = _STANDING.filter_by(name=bindparam("name"))


def all_sources(tx: Tx) -> Sequence[EventSource]:
    return tx.scalars(_STANDING).all()


def source_named(tx: Tx, name: str) -> EventSource | None:
    return tx.scalar(_NAMED, {"name": name.strip().lower()})


def find_source(tx: Tx, name: str) -> EventSource:
    if source := source_named(tx, name):
        return source
    raise Refused(phrase(tx, "source-unknown", name=repr(one_line(name, 40))))


def source_of(tx: Tx, task: Task) -> EventSource | None:
    """The source of the event that started this work, if one did."""
    return tx.get(EventSource, task.source_id) if task.source_id else None


def source_balance(tx: Tx, source: EventSource) -> Balance:
    above = balances(tx, source.goal_id, source_id=source.id)
    return next(each for each in above if each.scope is Scope.SOURCE)


def events_of(tx: Tx, task: Task, last: int | None = None) -> Sequence[OutsideEvent]:
    """Oldest first: its own, those of the whole that it is a part of, and those folded in."""
    ids = [one for each in lineage_of(tx, task) for one in with_attached(tx, each)]
    found = select(OutsideEvent).where(OutsideEvent.task_id.in_(ids))
    return tx.scalars(found.order_by(OutsideEvent.id.desc()).limit(last)).all()[::-1]
