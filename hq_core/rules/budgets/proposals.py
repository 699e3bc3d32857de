"""The producer may ask for another budget. Only the owner's tap sets it."""

from decimal import Decimal

from pydantic import field_validator

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.budgets.money import dollars, parse_usd
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.rules.budgets.named import NamedBudget, named_budget


class BudgetProposal(Proposal):
    """Set a budget, in dollars. per: day (this goal's, the default), month (all goals'), task (what
    each task may cost) or one task's id. A role's run has its budget in `role`."""

    called = "budget"
    button = "budget-proposal-yes"
    usd: Decimal
    per: str = "day"

    @field_validator("usd", mode="before")
    @classmethod
    def _dollars(cls, usd: object) -> Decimal:
        return parse_usd(str(usd), "usd")

    def shown(self, tx: Tx, goal: Goal) -> str:
        budget = self._budget(tx, goal)
        amounts = {"usd": dollars(self.usd), "now": dollars(budget.usd)}
        if budget.scope == "day":
            return phrase(tx, "budget-proposal", goal=goal.name, **amounts)
        return phrase(tx, "budget-other-proposal", scope=budget.scope, of=budget.of, **amounts)

    def make(self, tx: Tx, goal: Goal) -> None:
        self._budget(tx, goal).set(self.usd)

    def _budget(self, tx: Tx, goal: Goal) -> NamedBudget:
        if budget := named_budget(tx, goal, self.per):
            return budget
        raise Refused("`per` is day, month, task, or a task's id such as T12.")
