"""The costs in words, for the terminal, the chat and the producer."""

from dataclasses import replace

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.records.budgets.money import dollars
from hq_core.records.budgets.spending import cost_in_words
from hq_core.records.chat.language import phrase, role_in_words
from hq_core.views.board.report import goal_marks
from hq_core.views.budgets.costs import Costs, Share, costs_view

BRIEF_DAYS = 7


def headlines(tx: Tx, costs: Costs) -> list[str]:
    month, tax = costs.month, costs.tax
    lines = [phrase(tx, "costs-title", days=len(costs.by_day), usd=dollars(costs.usd))]
    if costs.estimated_usd:
        lines.append(phrase(tx, "costs-estimated", usd=dollars(costs.estimated_usd)))
    if costs.plan_usd:
        lines.append(phrase(tx, "costs-plan", usd=dollars(costs.plan_usd)))
    today = "costs-today-in-goal" if goal_marks(tx) else "costs-today"
    lines += [
        phrase(tx, today, goal=day.name, spent=dollars(day.spent), budget=dollars(day.budget))
        for day in costs.today
    ]
    amounts = {"spent": month.spent, "budget": month.budget, "projected": costs.projected_month_usd}
    lines.append(phrase(tx, "costs-month", **{k: dollars(usd) for k, usd in amounts.items()}))
    if costs.ticks:
        ticks = {"count": costs.ticks, "empty": costs.empty_ticks}
        each, wasted = dollars(costs.usd_per_tick), dollars(costs.empty_ticks_usd)
        lines.append(phrase(tx, "costs-ticks", each=each, wasted=wasted, **ticks))
    if costs.accepted_tasks:
        each = dollars(costs.usd_per_accepted_task)
        lines.append(phrase(tx, "costs-accepted", count=costs.accepted_tasks, each=each))
    if costs.usd or costs.plan_usd:
        parts = {"tacts": tax.tacts, "start": tax.start_up, "returned": tax.returned}
        shown = {name: dollars(usd) for name, usd in parts.items()}
        lines.append(phrase(tx, "costs-tax", share=f"{tax.share:.0%}", **shown))
    return lines


def breakdowns(tx: Tx, costs: Costs) -> dict[str, list[Share]]:
    """The breakdowns of the costs by heading. Those of one goal have none by goal."""
    lists = {
        "goal": costs.by_goal if len(costs.today) > 1 else [],
        "task": costs.by_task,
        "role": [replace(each, name=role_in_words(tx, each.name)) for each in costs.by_role],
        "model": costs.by_model,
    }
    return {phrase(tx, f"costs-by-{what}"): shares for what, shares in lists.items() if shares}


def in_one_line(tx: Tx, heading: str, shares: list[Share], most: int = 5) -> str:
    listed = ", ".join(
        f"{one_line(s.name, 40)} {cost_in_words(tx, s.usd, s.plan_usd)}" for s in shares[:most]
    )
    return f"{heading}: {listed}"


def costs_in_brief(tx: Tx, goal_id: int) -> str:
    costs = costs_view(tx, goal_id, BRIEF_DAYS)
    lists = [in_one_line(tx, *each) for each in breakdowns(tx, costs).items()]
    return "\n".join([*headlines(tx, costs), *lists])
