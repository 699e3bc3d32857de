from bot.commands import slow_command
from hq_core.base.storage.database import Database
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import show_picture
from hq_core.records.goals.find_goal import find_goal
from hq_core.views.budgets.costs import costs_view
from hq_core.views.budgets.report import breakdowns, headlines, in_one_line


@slow_command("costs", "menu-costs")
def costs(db: Database, argument: str) -> str:
    """`/costs` covers every goal, and `/costs NAME` one."""
    from hq_core.views.budgets.chart import chart_of

    with db.read() as tx:
        view = costs_view(tx, find_goal(tx, argument.strip()).id if argument.strip() else None)
        lines = headlines(tx, view)
        lines += [in_one_line(tx, *each) for each in breakdowns(tx, view).items()]
    if view.usd:
        picture = chart_of(view.by_day)
        with db.write_unlocked() as tx:
            show_picture(tx, phrase(tx, "costs-legend"), "costs.png", picture)
    return "\n".join(lines)
