"""What a task or a stretch of time has cost."""

from datetime import datetime
from decimal import Decimal

from sqlalchemy import func, select

from hq_core.budgets.balances import Balance, balances
from hq_core.budgets.money import ZERO
from hq_core.budgets.tables import Booking, Entry, Scope
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task


def task_balance(tx: Tx, task: Task) -> Balance:
    found = balances(tx, task.goal_id, task.id)
    return next(each for each in found if (each.scope, each.subject_id) == (Scope.TASK, task.id))


def cost_of_task(tx: Tx, task: Task) -> Decimal:
    """All its rounds and all its children."""
    return task_balance(tx, task).spent


def spent_since(tx: Tx, since: datetime) -> Decimal:
    paid = select(func.sum(Entry.usd)).where(Entry.at >= since, Entry.booking != Booking.RESERVED)
    return tx.scalar(paid) or ZERO
