"""When an incarnation is told that its budget is ending, and how it then ends."""

from decimal import Decimal

from sqlalchemy import func, select

from hq_core.budgets.ledger import REPLY_FLOOR
from hq_core.budgets.prices import Price
from hq_core.budgets.tables import Scope
from hq_core.jobs.endings import Cause, Ending
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Comment
from hq_core.team.tables import Run

# What the next tool result may add before the notice is read.
STEP_TOKENS = 12_000
CONTEXT_MARGIN = 24_000
CONTEXT_FULL = Ending(Cause.EXHAUSTED, "its context is full")
_BUDGETS = {Scope.TASK: "the task's", Scope.DAY: "the day's", Scope.MONTH: "the month's"}


def out_of_money(scope: Scope) -> Ending:
    if scope is Scope.RUN:
        return Ending(Cause.EXHAUSTED, "its own budget is spent")
    return Ending(Cause.INTERRUPTED, f"{_BUDGETS[scope]} budget is spent")


def nearing_end(
    price: Price, context: int, context_budget: int, left: Decimal, tightest: Scope
) -> Ending | None:
    """Early enough that one more step and the handoff are both sure to be paid for."""
    if context >= context_budget - min(CONTEXT_MARGIN, context_budget // 4):
        return CONTEXT_FULL
    step, handoff = (price.worst(context + more, REPLY_FLOOR) for more in (0, STEP_TOKENS))
    return out_of_money(tightest) if left < step + handoff else None


def last_comment(tx: Tx, run: Run) -> int:
    own = select(func.max(Comment.id)).filter_by(task_id=run.task_id, author=run.name)
    return tx.scalar(own) or 0
