"""The producer may ask for another daily budget. Only the owner's tap sets it."""

from decimal import Decimal

from pydantic import field_validator

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.budgets.allowances import daily_budget, set_daily_budget
from hq_core.records.budgets.money import dollars, parse_usd
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal


class BudgetProposal(Proposal):
    """Set this goal's daily budget, in dollars."""

    called = "budget"
    button = "budget-proposal-yes"
    usd: Decimal

    @field_validator("usd", mode="before")
    @classmethod
    def _dollars(cls, usd: object) -> Decimal:
        return parse_usd(str(usd), "usd")

    def shown(self, tx: Tx, goal: Goal) -> str:
        amounts = {"usd": dollars(self.usd), "now": dollars(daily_budget(tx, goal))}
        return phrase(tx, "budget-proposal", goal=goal.name, **amounts)

    def make(self, tx: Tx, goal: Goal) -> None:
        set_daily_budget(tx, goal, self.usd)
