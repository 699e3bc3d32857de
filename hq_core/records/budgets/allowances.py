"""The budgets above an incarnation's own: their defaults, and what the owner sets."""

from datetime import date
from decimal import Decimal

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Allowance, Scope
from hq_core.model.goals import Goal
from hq_core.model.tasks import Task
from hq_core.records.budgets.money import ZERO
from hq_core.records.chat.time_zone import owner_time

DEFAULTS = {
    Scope.EACH_TASK: Decimal(20),
    Scope.SOURCE: Decimal(5),
    Scope.DAY: Decimal(30),
    Scope.MONTH: Decimal(300),
}
# Roles stop this far short of the day's budget, so that their work can still be accepted.
KEPT_FOR_TACTS = Decimal("0.2")
INSTALLATION = 0


def today(tx: Tx) -> date:
    return owner_time(tx).date()


def period_start(scope: Scope, day: date) -> date:
    return day.replace(day=1) if scope is Scope.MONTH else day


def daily_budget(tx: Tx, goal: Goal) -> Decimal:
    return _standing(tx, Scope.DAY, goal.id)


def task_budget_default(tx: Tx, goal: Goal) -> Decimal:
    return _standing(tx, Scope.EACH_TASK, goal.id)


def monthly_budget(tx: Tx) -> Decimal:
    return _standing(tx, Scope.MONTH, INSTALLATION)


def source_budget(tx: Tx, source_id: int) -> Decimal:
    return _standing(tx, Scope.SOURCE, source_id)


def set_source_budget(tx: Tx, source_id: int, usd: Decimal | None) -> None:
    _set(tx, Scope.SOURCE, source_id, usd)


def set_daily_budget(tx: Tx, goal: Goal, usd: Decimal) -> None:
    _set(tx, Scope.DAY, goal.id, usd)


def set_task_budget_default(tx: Tx, goal: Goal, usd: Decimal) -> None:
    _set(tx, Scope.EACH_TASK, goal.id, usd)


def set_task_budget(tx: Tx, task: Task, usd: Decimal) -> None:
    _set(tx, Scope.TASK, task.id, usd)


def set_monthly_budget(tx: Tx, usd: Decimal) -> None:
    _set(tx, Scope.MONTH, INSTALLATION, usd)


def top_up(tx: Tx, scope: Scope, subject_id: int, usd: Decimal) -> None:
    """Raises a budget for this day or this month only. A task's top-up never expires."""
    row = tx.get(Allowance, (scope, subject_id)) or Allowance(
        scope=scope, subject_id=subject_id, added_usd=ZERO
    )
    period = None if scope is Scope.TASK else period_start(scope, today(tx))
    row.added_usd = usd + (row.added_usd if row.added_for == period else ZERO)
    row.added_for = period
    tx.add(row)


def _standing(tx: Tx, scope: Scope, subject_id: int) -> Decimal:
    row = tx.get(Allowance, (scope, subject_id))
    return DEFAULTS[scope] if row is None or row.usd is None else row.usd


def _set(tx: Tx, scope: Scope, subject_id: int, usd: Decimal | None) -> None:
    """The figure that the owner names is the whole budget, so it replaces a top-up."""
    tx.merge(Allowance(scope=scope, subject_id=subject_id, usd=usd, added_usd=ZERO, added_for=None))
