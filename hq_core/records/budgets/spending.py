"""What a task or a stretch of time has cost."""

from datetime import datetime
from decimal import Decimal

from sqlalchemy import func, select, text

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Booking, Entry, Scope
from hq_core.model.tasks import Task
from hq_core.records.budgets.balances import Balance, balances
from hq_core.records.budgets.money import ZERO, dollars
from hq_core.records.chat.language import phrase

# A tact is shared equally among the items that it was started for. A task bears the shares of its
# parts, and of the questions, notices and follow-ups about it that did not become work themselves.
# Only the nearest 5,000 are followed, so that the head of a huge imported list still opens at once.
_SHARE_OF_TACTS = text("""
    WITH RECURSIVE own(id) AS (
        SELECT CAST(:task AS bigint)
        UNION SELECT next.id FROM own, LATERAL (
            SELECT id FROM tasks WHERE parent_id = own.id
            UNION ALL SELECT id FROM tasks WHERE about_id = own.id AND specified_at IS NULL
        ) AS next
    )
    SELECT on_plan, sum(usd / (SELECT count(*) FROM seen WHERE run_id = share.run_id AND owed))
        AS usd
    FROM (SELECT id FROM own LIMIT 5000) AS own, LATERAL (
        SELECT run_id, on_plan, usd FROM seen JOIN tallies USING (run_id)
        WHERE seen.task_id = own.id AND owed OFFSET 0
    ) AS share GROUP BY on_plan
""")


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
    """What its roles cost, and its share of the tacts. Only the first counts against its budget."""
    balance = task_balance(tx, task)
    tacts = {row.on_plan: row.usd for row in tx.execute(_SHARE_OF_TACTS, {"task": task.id})}
    paid = balance.spent - balance.on_plan + tacts.get(False, ZERO)
    return cost_in_words(tx, paid, balance.on_plan + tacts.get(True, ZERO))
