"""The producer may ask for another daily budget. Only the owner's tap sets it."""

from decimal import Decimal

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question
from hq_core.model.goals import Goal
from hq_core.model.tasks import Task
from hq_core.records.budgets.allowances import daily_budget, set_daily_budget
from hq_core.records.budgets.money import dollars
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import ask, close_question

PROPOSAL = "daily budget"


def propose_daily_budget(tx: Tx, goal: Goal, usd: Decimal, task: Task | None) -> None:
    """The question is not tied to `task`, as closing that would take the buttons away."""
    amounts = {"usd": dollars(usd), "now": dollars(daily_budget(tx, goal))}
    line = phrase(tx, "budget-proposal", goal=goal.name, **amounts)
    options = {key: phrase(tx, f"budget-proposal-{key}", **amounts) for key in ("set", "keep")}
    data = {"goal": goal.id, "usd": str(usd)}
    ask(tx, PROPOSAL, f"{task.name}: {line}" if task else line, options, data=data, holds=False)


def answer_proposal(tx: Tx, question: Question, key: str) -> None:
    close_question(tx, question, key)
    if key == "set":
        set_daily_budget(tx, tx.get_one(Goal, question.data["goal"]), Decimal(question.data["usd"]))
