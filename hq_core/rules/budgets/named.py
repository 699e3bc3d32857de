"""A budget by the word that the owner or the producer has for it."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.budgets import allowances
from hq_core.records.budgets.spending import task_balance
from hq_core.records.tasks.records import TASK_NAME, find_task


@dataclass(frozen=True)
class NamedBudget:
    scope: str  # `month`, `day`, `each` or `task`, as phrases tell them apart
    of: str
    usd: Decimal
    set: Callable[[Decimal], None]


def named_budget(tx: Tx, goal: Goal, word: str) -> NamedBudget | None:
    match word.strip().lower():
        case "month" | "monthly" | "месяц":
            setter = partial(allowances.set_monthly_budget, tx)
            return NamedBudget("month", "", allowances.monthly_budget(tx), setter)
        case "day" | "daily" | "день":
            setter = partial(allowances.set_daily_budget, tx, goal)
            return NamedBudget("day", goal.name, allowances.daily_budget(tx, goal), setter)
        case "task" | "задача":
            setter = partial(allowances.set_task_budget_default, tx, goal)
            return NamedBudget("each", goal.name, allowances.task_budget_default(tx, goal), setter)
        case name if TASK_NAME.fullmatch(name) and not name.isdigit():
            task = find_task(tx, name)
            setter = partial(allowances.set_task_budget, tx, task)
            return NamedBudget("task", task.name, task_balance(tx, task).budget, setter)
    return None
