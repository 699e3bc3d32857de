"""Events over a source's rate become one item with a count, and the owner hears of it once."""

from datetime import timedelta

from sqlalchemy import func, select, update

from hq_core.base.limits import STORM_TIME
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.model.tasks import Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.routines.away import away_until, hold_if_away
from hq_core.records.tasks.records import draft_task, file_drafts
from hq_core.records.tasks.transitions import Move, move

HOUR = timedelta(hours=1)


def storm_for(tx: Tx, source: EventSource) -> Task | None:
    """The item that gathers this source's events, while they are over its rate."""
    last = tx.get(Task, source.storm_id) if source.storm_id else None
    waiting = last if last and last.state is State.INBOX else None
    if waiting and tx.now < waiting.created_at + STORM_TIME:
        return waiting
    recent = select(OutsideEvent.id).filter_by(source_id=source.id)
    recent = recent.where(OutsideEvent.at > tx.now - HOUR).limit(source.rate)
    if tx.scalar(select(func.count()).select_from(recent.subquery())) != source.rate:
        return None
    if waiting and waiting.not_before and waiting.not_before == away_until(tx):
        return waiting  # or a long storm would leave an item for every ten minutes of the absence
    storm = draft_task(tx, source.goal_id, Origin.EVENT, source.name)
    storm.source_id, storm.not_before = source.id, tx.now + STORM_TIME
    file_drafts(tx, HQ, [storm])
    hold_if_away(tx, storm)
    source.storm_id, source.storm_size = storm.id, 0
    if last is None or tx.now - last.created_at > STORM_TIME + HOUR:
        line = phrase(tx, "source-storm", name=source.name, rate=source.rate, task=storm.name)
        say(tx, line, storm)
    return storm


def join_storm(tx: Tx, source: EventSource, storm: Task) -> None:
    """Counts one more event. At twice the rate, the storm also takes in those that began it."""
    source.storm_size += 1
    if source.storm_size == source.rate:
        unseen = select(Task).filter_by(source_id=source.id, origin=Origin.EVENT, state=State.INBOX)
        unseen = unseen.where(Task.not_before > tx.now, Task.failures == 0, Task.id != storm.id)
        for item in tx.scalars(unseen.where(Task.created_at > tx.now - HOUR)).all():
            moved = update(OutsideEvent).filter_by(task_id=item.id).returning(OutsideEvent.id)
            source.storm_size += len(
                tx.scalars(moved.values(task_id=storm.id, in_storm=True)).all()
            )
            move(tx, item, Move.CARRY_OUT, HQ, f"gathered in {storm.name}")
    storm.title = phrase(tx, "source-storm-title", name=source.name, count=source.storm_size)
