"""Sources and their events as plain values, for the terminal, the chat and the digest."""

from datetime import datetime
from typing import Any

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.model.tasks import CLOSED, CommentKind, State, Task
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import phrase
from hq_core.records.goals.dates import local_text
from hq_core.records.sources.lookup import all_sources, source_balance
from hq_core.records.tasks.records import comments_of, history_of
from hq_core.views.board.dossier import WAS_FOLDED

# No work came of it: it was cancelled, or closed with only an answer.
IS_DISMISSED = (Task.state == State.CANCELLED) | (
    Task.state.in_(CLOSED) & Task.specified_at.is_(None) & ~WAS_FOLDED
)


def source_rows(tx: Tx, goal_id: int | None = None) -> list[dict[str, Any]]:
    rows = []
    for source in (each for each in all_sources(tx) if goal_id in (None, each.goal_id)):
        day = source_balance(tx, source)
        rows.append(
            {
                "name": source.name,
                "kind": source.kind,
                "goal": tx.get_one(Goal, source.goal_id).name,
                "state": "paused" if source.paused else "failing" if source.failures else "on",
                "spent": dollars(day.spent),
                "budget": dollars(day.budget),
                "rate": source.rate,
                "ask_first": source.asks_first,
                "words": source.words,
                "failure": source.failure,
                "settings": source.settings,
            }
        )
    return rows


def event_rows(
    tx: Tx, source: EventSource | None, most: int, *, only_dismissed: bool = False
) -> list[dict[str, Any]]:
    """The newest events first, each with what became of it."""
    found = (
        select(OutsideEvent, Task, EventSource.name, IS_DISMISSED)
        .join(Task, Task.id == OutsideEvent.task_id)
        .join(EventSource, EventSource.id == OutsideEvent.source_id)
        .order_by(OutsideEvent.id.desc())
    )
    if source:
        found = found.where(EventSource.id == source.id)
    if only_dismissed:
        found = found.where(IS_DISMISSED)
    return [
        {
            "task": task.name,
            "source": name,
            "key": event.key,
            "title": event.title,
            "count": event.count,
            "last": local_text(tx, event.last_at),
            "state": "dismissed" if is_dismissed else task.state.value,
            "why": _why_dismissed(tx, task) if is_dismissed else "",
        }
        for event, task, name, is_dismissed in tx.execute(found.limit(most)).all()
    ]


def digest_lines(tx: Tx, since: datetime) -> list[str]:
    counts = (
        select(EventSource.name, func.count(), func.count().filter(IS_DISMISSED))
        .join(OutsideEvent, OutsideEvent.source_id == EventSource.id)
        .join(Task, Task.id == OutsideEvent.task_id)
        .where(OutsideEvent.at > since)
        .group_by(EventSource.name)
        .order_by(EventSource.name)
    )
    rows = tx.execute(counts).all()
    lines = [
        phrase(tx, "digest-events", name=name, count=count, dismissed=dismissed)
        for name, count, dismissed in rows
    ]
    return lines + [phrase(tx, "digest-dismissed")] * any(row[2] for row in rows)


def _why_dismissed(tx: Tx, task: Task) -> str:
    if task.state is State.CANCELLED:
        return next(each.detail for each in history_of(tx, task)[::-1] if each.state is task.state)
    answers = (each.text for each in comments_of(tx, task)[::-1] if each.kind is CommentKind.ANSWER)
    return next(answers, "")
