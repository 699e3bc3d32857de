"""A routine's turn files one inbox item."""

from sqlalchemy import Text, func, literal_column, select

from hq_core.base.settings import Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import NOW, Tx
from hq_core.base.storage.tables import Preference
from hq_core.model.actors import HQ
from hq_core.model.goals import Goal
from hq_core.model.routines import IS_AWAY, Routine
from hq_core.model.tasks import CLOSED, Origin, State, Task
from hq_core.records.chat.time_zone import owner_zone
from hq_core.records.tasks.records import file_task, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.routines.schedule import next_turn

_ZONE_NOW = select(Preference.value.op("#>>", return_type=Text)(literal_column("'{}'")))
_HAS_MOVED = func.coalesce(Routine.zone, "") != func.coalesce(
    _ZONE_NOW.where(Preference.name == preferences.TIME_ZONE.name).scalar_subquery(), ""
)
_DUE = (
    select(Routine)
    .join(Goal, Goal.id == Routine.goal_id)
    .where((Routine.next_at <= NOW) | _HAS_MOVED, ~Goal.paused, ~IS_AWAY)
    .order_by(Routine.id)
)


def file_turns(tx: Tx, _: Settings) -> None:
    """The next turn is counted from now, so all that were missed become one."""
    for routine in tx.scalars(_DUE, tx.at).all():
        if routine.next_at <= tx.now:
            _file(tx, routine)
        plan_next(tx, routine)


def plan_next(tx: Tx, routine: Routine) -> None:
    routine.next_at = next_turn(routine.cron, tx.now, owner_zone(tx))
    routine.zone = preferences.TIME_ZONE.get(tx)


def _file(tx: Tx, routine: Routine) -> None:
    last = tx.get(Task, routine.item_id) if routine.item_id else None
    if last is None or last.state in CLOSED:
        text = routine.text
        routine.item_id = file_task(tx, routine.goal_id, Origin.ROUTINE, HQ, text, body=text).id
    elif last.state is State.BACKLOG:
        move(tx, last, Move.RECALL, HQ, f"the next turn of {routine.name} has come")
    else:
        record(tx, last, HQ, "turn skipped", f"{routine.name} waits for this one to close")
