"""The producer may ask for another daily budget. Only the owner's tap sets it."""

from decimal import Decimal

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.goals import Goal
from hq_core.model.tasks import Task
from hq_core.records.budgets.allowances import daily_budget, set_daily_budget
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question


def propose_daily_budget(tx: Tx, goal: Goal, usd: Decimal, task: Task | None) -> None:
    """The question is not tied to `task`, as closing that would take the buttons away."""
    amounts = {"usd": dollars(usd), "now": dollars(daily_budget(tx, goal))}
    line = phrase(tx, "budget-proposal", goal=goal.name, **amounts)
    options = {key: phrase(tx, f"budget-proposal-{key}", **amounts) for key in ("set", "keep")}
    data = BudgetQuestion(goal=goal.id, usd=usd)
    ask(tx, data, f"{task.name}: {line}" if task else line, options, holds=False)


class BudgetQuestion(QuestionData):
    kind = QuestionKind.DAILY_BUDGET
    goal: int
    usd: Decimal

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        close_question(tx, question, key)
        if key == "set":
            set_daily_budget(tx, tx.get_one(Goal, self.goal), self.usd)
