from bot.commands import slow_command
from hq_core.budgets.costs import costs_view
from hq_core.budgets.report import breakdowns, headlines, in_one_line
from hq_core.chat.language import phrase
from hq_core.chat.outbox import show_picture
from hq_core.goals.naming import find_goal
from hq_core.storage.database import Database


@slow_command("costs", "menu-costs")
def costs(db: Database, argument: str) -> str:
    """`/costs` covers every goal, and `/costs NAME` one."""
    from hq_core.budgets.chart import chart_of

    with db.read() as tx:
        view = costs_view(tx, find_goal(tx, argument.strip()).id if argument.strip() else None)
        lines = headlines(tx, view)
        lines += [in_one_line(tx, *each) for each in breakdowns(tx, view).items()]
    if view.usd:
        picture = chart_of(view.by_day)
        with db.read() as tx:
            show_picture(tx, phrase(tx, "costs-legend"), "costs.png", picture)
    return "\n".join(lines)
