"""What a task or a stretch of time has cost."""

from datetime import datetime
from decimal import Decimal

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Booking, Entry, Scope
from hq_core.model.tasks import Task
from hq_core.records.budgets.balances import Balance, balances
from hq_core.records.budgets.money import ZERO, dollars
from hq_core.records.chat.language import phrase


def task_balance(tx: Tx, task: Task) -> Balance:
    found = balances(tx, task.goal_id, task.id)
    return next(each for each in found if (each.scope, each.subject_id) == (Scope.TASK, task.id))


def cost_of_task(tx: Tx, task: Task) -> Decimal:
    """What the task has cost over all its rounds, with all its children."""
    return task_balance(tx, task).spent


def spent_since(tx: Tx, since: datetime) -> tuple[Decimal, Decimal]:
    """What was paid, and what a plan covered."""
    sums = select(Entry.on_plan, func.sum(Entry.usd)).group_by(Entry.on_plan)
    spent = dict(tx.execute(sums.where(Entry.at >= since, Entry.booking != Booking.RESERVED)).all())
    return spent.get(False, ZERO), spent.get(True, ZERO)


def cost_in_words(tx: Tx, paid: Decimal, on_plan: Decimal) -> str:
    """Plan use is never added to money that the owner pays."""
    if not on_plan:
        return dollars(paid)
    covered = phrase(tx, "cost-on-plan", usd=dollars(on_plan))
    return f"{dollars(paid)} + {covered}" if paid else covered


def task_cost_in_words(tx: Tx, task: Task) -> str:
    balance = task_balance(tx, task)
    return cost_in_words(tx, balance.spent - balance.on_plan, balance.on_plan)
