"""When a source is polled. One that fails is tried again, and the owner is told once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import NOW, Tx
from hq_core.model.goals import Goal
from hq_core.model.jobs import JobKind
from hq_core.model.sources import EventSource
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.jobs.endings import DIED, Cause, Ending
from hq_core.records.jobs.leases import add_job, has_live_job
from hq_core.records.sources.kinds import NewEvent
from hq_core.records.tasks.retries import PAUSES, next_try
from hq_core.rules.sources.filing import file_event

LONGEST_PAUSE = timedelta(minutes=10)
_DUE = (
    select(EventSource)
    .join(Goal, Goal.id == EventSource.goal_id)
    .where(EventSource.poll_at <= NOW, ~EventSource.paused, ~EventSource.removed, ~Goal.paused)
    .where(~has_live_job(JobKind.SOURCE, EventSource.id))
    .order_by(EventSource.id)
)


@dataclass(frozen=True)
class Found:
    """Events, and the cursor that is past them. The two are stored in one transaction."""

    events: Sequence[NewEvent]
    cursor: dict[str, Any]


def start_source_polls(tx: Tx, _: Settings) -> None:
    for source in tx.scalars(_DUE, tx.at).all():
        add_job(tx, JobKind.SOURCE, source.id, f"source {source.name}")


def record_found(tx: Tx, polled: EventSource, found: Found) -> bool:
    """Files nothing, and returns False, if the source was paused or changed during the poll."""
    source = tx.get_one(EventSource, polled.id)
    is_same = (source.kind, source.settings) == (polled.kind, polled.settings)
    if source.paused or source.removed or not is_same:
        return False
    for event in found.events:
        file_event(tx, source, event)
    source.cursor = found.cursor
    return True


def finish_poll(tx: Tx, source: EventSource, pause: timedelta) -> None:
    if source.failures > len(PAUSES):
        line = phrase(tx, "source-works-again", name=source.name)
        say(tx, line, loud=False, goal_id=source.goal_id)
    source.failures, source.failure, source.poll_at = 0, "", tx.now + pause


def source_poll_lost(tx: Tx, source_id: int, ending: Ending) -> None:
    source = tx.get_one(EventSource, source_id)
    if ending.cause is Cause.INTERRUPTED or source.removed or source.poll_at is None:
        return
    source.failures, source.failure = source.failures + 1, ending.reason
    source.poll_at = next_try(tx, source.failures) or tx.now + LONGEST_PAUSE
    # A worker's death says nothing about the source, so no pause would help.
    if ending == DIED and source.failures <= len(PAUSES):
        source.poll_at = tx.now
    if source.failures == len(PAUSES) + 1:
        line = phrase(tx, "source-failing", name=source.name, reason=ending.reason)
        say(tx, line, goal_id=source.goal_id)
