"""When an incarnation is told that its budget is ending, and how it then ends."""

from decimal import Decimal

from hq_core.model.budgets import Scope
from hq_core.records.budgets.prices import Price
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.rules.budgets.ledger import REPLY_FLOOR

# The next turn is assumed to add at least this many tokens before a notice can be read.
STEP_TOKENS = 12_000
CONTEXT_MARGIN = 24_000
# This much context is kept free of tool results, for the notice and a last step.
HANDOFF_TOKENS = 2_000
CONTEXT_FULL = Ending(Cause.EXHAUSTED, "its context is full")
_BUDGETS = {
    Scope.TASK: "the task's",
    Scope.SOURCE: "the source's",
    Scope.DAY: "the day's",
    Scope.MONTH: "the month's",
}


def out_of_money(scope: Scope) -> Ending:
    if scope is Scope.RUN:
        return Ending(Cause.EXHAUSTED, "its own budget is spent")
    return Ending(Cause.INTERRUPTED, f"{_BUDGETS[scope]} budget is spent")


def context_nearly_full(context: int, budget: int) -> bool:
    return context >= budget - min(CONTEXT_MARGIN, budget // 4)


def money_nearly_spent(
    price: Price, context: int, step: int, left: Decimal, tightest: Scope
) -> Ending | None:
    """True early enough that the budget can still pay for one more step and the handoff."""
    sizes = (context, context + max(step, STEP_TOKENS))
    needed = sum(price.worst(size, REPLY_FLOOR) for size in sizes)
    return out_of_money(tightest) if left < needed else None
