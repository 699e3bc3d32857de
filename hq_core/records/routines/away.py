"""While the owner is away, HQ and events start nothing. What the owner asked for goes on."""

from datetime import datetime, timedelta

from sqlalchemy import BigInteger, ColumnElement, any_, bindparam, func, select, true, update
from sqlalchemy.dialects.postgresql import ARRAY

from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.routines import Away, Routine
from hq_core.model.tasks import Event, State, Task
from hq_core.records.budgets.spending import cost_in_words, spent_since
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import IS_COUNTED
from hq_core.records.goals.dates import spoken_time
from hq_core.records.routines.self_started import is_self_started

LISTED = 5
# Which tasks to hold is worked out again only while the graph is changing.
LATELY = timedelta(seconds=30)
_AWAY = select(Away)
_LAST_CHANGE = select(Event.at).order_by(Event.id.desc()).limit(1)


def away_until(tx: Tx) -> datetime | None:
    return tx.scalar(select(Away.until))


def go_away(tx: Tx, until: datetime) -> None:
    """Work in hand is finished and judged; nothing more of HQ's own is begun."""
    away = tx.scalar(_AWAY) or Away(since=tx.now, until=until, held=[])
    _release(tx, away, true())
    away.until = until
    _hold(tx, away, Task.state.in_([State.INBOX, State.OPEN]) & is_self_started())
    tx.add(away)


def hold_new_work(tx: Tx) -> None:
    """Holds what a tact has started since, and frees what the owner's work has come to need."""
    if away := tx.scalar(_AWAY):
        is_own = is_self_started()
        _release(tx, away, ~is_own)
        _hold(tx, away, (Task.state == State.OPEN) & Task.branch.is_(None) & is_own)


def hold_if_away(tx: Tx, item: Task) -> None:
    """For an event's item as it is filed, so that no tact can start on it first."""
    if away := tx.scalar(_AWAY):
        _hold(tx, away, Task.id == item.id)


def come_back(tx: Tx) -> bool:
    """Ends away mode. Returns False if the owner was not away."""
    if (away := tx.scalar(_AWAY)) is None:
        return False
    say(tx, _summary(tx, away))
    _release(tx, away, true())
    tx.delete(away)
    return True


def update_away_mode(tx: Tx, _: Settings) -> None:
    if (until := away_until(tx)) is None:
        return
    if until <= tx.now:
        come_back(tx)
    elif (changed := tx.scalar(_LAST_CHANGE)) and changed > tx.now - LATELY:
        hold_new_work(tx)


def _hold(tx: Tx, away: Away, which: ColumnElement[bool]) -> None:
    awake = Task.not_before.is_(None) | (Task.not_before < away.until)
    asleep = update(Task).where(awake, which).values(not_before=away.until)
    away.held = sorted({*away.held, *tx.scalars(asleep.returning(Task.id))})


def _release(tx: Tx, away: Away, which: ColumnElement[bool]) -> None:
    """Wakes the held tasks.

    They are due from now, so the time for which they were held does not make them stale.
    """
    held = Task.id == any_(bindparam("held", away.held, ARRAY(BigInteger)))
    woken = update(Task).where(held, Task.not_before == away.until, which).values(not_before=tx.now)
    away.held = sorted(set(away.held) - set(tx.scalars(woken.returning(Task.id))))


def _summary(tx: Tx, away: Away) -> str:
    is_done = (Task.state == State.DONE) & (Task.moved_at >= away.since)
    is_done &= Task.specified_at.is_not(None) & Task.parent_id.is_(None)
    done, waiting, routines = (
        tx.scalar(select(func.count()).where(which)) or 0
        for which in (is_done, IS_COUNTED, Routine.next_at <= tx.now)
    )
    spent = cost_in_words(tx, *spent_since(tx, away.since))
    lines = [phrase(tx, "away-summary", since=spoken_time(tx, away.since), done=done, spent=spent)]
    if waiting:
        lines.append(phrase(tx, "away-waiting", waiting=waiting))
    if away.held or routines:
        lines.append(phrase(tx, "away-restarted", held=len(away.held), routines=routines))
    newest = tx.scalars(select(Task).where(is_done).order_by(Task.moved_at.desc()).limit(LISTED))
    return "\n".join([*lines, *(f"✓ {task.name} {one_line(task.title, 80)}" for task in newest)])
