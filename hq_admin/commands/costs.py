"""`hq costs`: where the money went."""

from dataclasses import asdict

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, reading
from hq_admin.output import echo, echo_json
from hq_core.base.plain_text import one_line

BAR = 30


@hq.command()
@click.option("--days", type=click.IntRange(1, 3660), default=30, help="How far back. Default: 30.")
@click.option(
    "--tasks",
    type=click.IntRange(0, 10_000),
    default=10,
    help="How many of the dearest. Default: 10.",
)
@goal_option
@json_option
def costs(days: int, tasks: int, goal: str | None, as_json: bool) -> None:
    """Show spending by goal, task, role, model and day."""
    from hq_core.records.budgets.spending import cost_in_words
    from hq_core.records.chat.language import phrase
    from hq_core.views.budgets.costs import Share, costs_view
    from hq_core.views.budgets.report import breakdowns, headlines

    with reading() as tx:
        view = costs_view(tx, goal_id(tx, goal), days, tasks)
        if as_json:
            echo_json(asdict(view))
            return
        lines, lists = headlines(tx, view), breakdowns(tx, view)
        if spent := [day for day in view.by_day if day.usd]:
            most = max(day.usd for day in spent)
            lists[phrase(tx, "costs-by-day")] = [
                Share(str(day.day), day.usd, "▇" * round(BAR * day.usd / most)) for day in spent
            ]
        for heading, shares in lists.items():
            amounts = [cost_in_words(tx, share.usd, share.plan_usd) for share in shares]
            names, figures = max(len(share.name) for share in shares), max(10, *map(len, amounts))
            lines += ["", heading]
            lines += [
                f"  {s.name:{names}} {amount:>{figures}}  {one_line(s.title, 70)}".rstrip()
                for s, amount in zip(shares, amounts, strict=True)
            ]
    echo("\n".join(lines))
