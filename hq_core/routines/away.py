"""While the owner is away HQ starts nothing by itself. What they asked for goes on."""

from datetime import datetime

from sqlalchemy import BigInteger, ColumnElement, any_, bindparam, exists, func, select, update
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import aliased

from hq_core.budgets.money import ZERO, dollars
from hq_core.budgets.tables import Entry
from hq_core.chat.language import phrase
from hq_core.chat.outbox import say
from hq_core.chat.questions import OPEN
from hq_core.chat.tables import Question
from hq_core.goals.dates import local_text
from hq_core.plain_text import one_line
from hq_core.routines.tables import Away, Routine
from hq_core.settings import Settings
from hq_core.storage.database import Tx
from hq_core.tasks.tables import CLOSED, Edge, Event, Origin, State, Task
from hq_core.team.tables import PRODUCER, Run, Seen

LISTED = 5
_IS_OVER = select(Away).where(Away.until <= bindparam("now"))


def away_until(tx: Tx) -> datetime | None:
    return tx.scalar(select(Away.until))


def go_away(tx: Tx, until: datetime) -> None:
    """Work in hand is finished and judged; nothing more of HQ's own is begun."""
    away = tx.scalar(select(Away)) or Away(since=tx.now, until=until, held=[])
    _release(tx, away)
    asleep = update(Task).where(
        Task.state.in_([State.INBOX, State.OPEN]),
        Task.not_before.is_(None) | (Task.not_before < until),
        _is_self_started(),
    )
    away.held = list(tx.scalars(asleep.values(not_before=until).returning(Task.id)))
    away.until = until
    tx.add(away)


def come_back(tx: Tx) -> bool:
    """False if the owner was not away."""
    if (away := tx.scalar(select(Away))) is None:
        return False
    _release(tx, away)
    say(tx, _summary(tx, away))
    tx.delete(away)
    return True


def end_absence(tx: Tx, _: Settings) -> None:
    if tx.scalar(_IS_OVER, {"now": tx.now}):
        come_back(tx)


def _release(tx: Tx, away: Away) -> None:
    held = Task.id == any_(bindparam("held", away.held, ARRAY(BigInteger)))
    tx.execute(update(Task).where(held, Task.not_before == away.until).values(not_before=None))


def _is_self_started() -> ColumnElement[bool]:
    """Routines, blind spots, what a tact made with no word from anyone before it, and parts."""
    root, other, child = aliased(Task), aliased(Task), aliased(Task)
    prompted = (
        select(func.concat(PRODUCER, "-", Run.number))
        .join(Seen, Seen.run_id == Run.id)
        .join(other, other.id == Seen.task_id)
        .where(Seen.owed, other.origin.in_([Origin.OWNER, Origin.GOAL, Origin.FORGE]))
    )
    was_asked_for = exists().where(
        Event.task_id == root.id, Event.state == State.INBOX, Event.actor.in_(prompted)
    )
    holds_up_owner = exists().where(
        Edge.blocker_id == root.id, other.id == Edge.task_id, other.origin == Origin.OWNER
    )
    own = (
        (root.origin == Origin.ROUTINE)
        | (root.origin == Origin.HQ)
        | ((root.origin == Origin.PRODUCER) & ~was_asked_for)
    )
    roots = select(root.id).where(root.parent_id.is_(None), root.state.not_in(CLOSED))
    tree = roots.where(own, root.about_id.is_(None), ~holds_up_owner).cte(recursive=True)
    tree = tree.union(select(child.id).join(tree, child.parent_id == tree.c.id))
    return Task.id.in_(select(tree.c.id))


def _summary(tx: Tx, away: Away) -> str:
    is_done = (Task.state == State.DONE) & (Task.moved_at >= away.since)
    is_done &= Task.specified_at.is_not(None) & Task.parent_id.is_(None)
    counts = {
        "done": select(func.count()).where(is_done),
        "waiting": select(func.count()).where(OPEN, Question.holds),
        "routines": select(func.count()).where(Routine.next_at <= tx.now),
    }
    spent = tx.scalar(select(func.sum(Entry.usd)).where(Entry.at >= away.since)) or ZERO
    heading = phrase(
        tx,
        "away-summary",
        since=local_text(tx, away.since),
        spent=dollars(spent),
        held=len(away.held),
        **{name: tx.scalar(count) or 0 for name, count in counts.items()},
    )
    newest = tx.scalars(select(Task).where(is_done).order_by(Task.moved_at.desc()).limit(LISTED))
    return "\n".join([heading, *(f"✓ {task.name} {one_line(task.title, 80)}" for task in newest)])
