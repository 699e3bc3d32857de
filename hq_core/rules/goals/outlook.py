"""When the producer of a goal with a purpose looks ahead: for a first plan, and after work."""

from datetime import datetime, timedelta

from sqlalchemy import exists, func, select
from sqlalchemy.orm import aliased

from hq_core.base.settings import Settings
from hq_core.base.storage.database import NOW, Tx
from hq_core.model.actors import HQ
from hq_core.model.goals import Goal, Outlook
from hq_core.model.lanes import CONDITIONS, Lane, holds
from hq_core.model.routines import IS_AWAY
from hq_core.model.tasks import CLOSED, Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.records import file_task

WEEK = timedelta(days=7)
AT_MOST_EVERY = timedelta(days=1)
# A board must stay empty this long, as the owner often answers a result with the next wish.
SETTLES = timedelta(minutes=5)
PRIORITY = 3  # after whatever the owner has asked
ON_THE_BOARD = [state for state in State if state not in (*CLOSED, State.BACKLOG)]

_TO_CHECK = (
    select(Goal, Outlook)
    .outerjoin(Outlook, Outlook.goal_id == Goal.id)
    .where(Goal.purpose != "", ~Goal.paused, ~IS_AWAY)
    .where(Outlook.goal_id.is_(None) | (Outlook.check_at <= NOW))
)


def ask_for_plan(tx: Tx, goal: Goal) -> None:
    """Call it when the owner has made or changed a goal. Only its first purpose gets a plan."""
    if goal.purpose and not goal.archived and tx.get(Outlook, goal.id) is None:
        _ask(tx, _begin(tx, goal), "plan")


def start_outlooks(tx: Tx, _: Settings) -> None:
    for goal, outlook in tx.execute(_TO_CHECK, tx.at).all():
        if outlook is None:  # Its purpose came with an import or an upgrade.
            _begin(tx, goal)
        elif occasion := _occasion(tx, outlook):
            _ask(tx, outlook, occasion)
            outlook.check_at = tx.now + AT_MOST_EVERY
        else:
            outlook.check_at = tx.now + SETTLES


def _begin(tx: Tx, goal: Goal) -> Outlook:
    tx.add(outlook := Outlook(goal_id=goal.id, asked_at=tx.now, check_at=tx.now + SETTLES))
    return outlook


def _occasion(tx: Tx, outlook: Outlook) -> str | None:
    """There is none without work since the last outlook, so an idle goal costs nothing."""
    if outlook.item_id and tx.get_one(Task, outlook.item_id).state not in CLOSED:
        return None
    done = _last_work(tx, outlook, Lane.DONE)
    is_busy = exists().where(Task.goal_id == outlook.goal_id, Task.state.in_(ON_THE_BOARD))
    if done and tx.now - done >= SETTLES and not tx.scalar(select(is_busy)):
        return "empty"
    is_due = tx.now - outlook.asked_at >= WEEK
    return "week" if is_due and (done or _last_work(tx, outlook, Lane.WORKING)) else None


def _last_work(tx: Tx, outlook: Outlook, lane: Lane) -> datetime | None:
    """Routines and outside events do not count: they go on by themselves in a goal that is idle."""
    whole = aliased(Task)
    is_part = exists().where(whole.id == Task.parent_id, whole.origin == Origin.ROUTINE)
    return tx.scalar(
        select(func.max(Task.moved_at))
        .where(Task.goal_id == outlook.goal_id, holds(CONDITIONS[lane]))
        .where(Task.moved_at > outlook.asked_at, Task.specified_at.is_not(None))
        .where(Task.origin != Origin.ROUTINE, ~is_part, Task.source_id.is_(None))
    )


def _ask(tx: Tx, outlook: Outlook, occasion: str) -> None:
    title = phrase(tx, f"outlook-{occasion}")
    item = file_task(tx, outlook.goal_id, Origin.HQ, HQ, title)
    item.priority = PRIORITY
    outlook.item_id, outlook.asked_at, outlook.occasion = item.id, tx.now, occasion
