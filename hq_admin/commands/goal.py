"""`hq goal`: goals and their budgets."""

import click

from hq_admin.cli import hq
from hq_admin.commands.shared import echo, writing

MINUTES = click.IntRange(0, 24 * 60)


@hq.group()
def goal() -> None:
    """Goals: each has its own tasks, producer, roles and budget."""


@goal.command("set")
@click.argument("name")
@click.option("--daily-usd", metavar="X", help="What the goal may spend in a day.")
@click.option("--task-usd", metavar="X", help="What one task may cost, unless it has its own.")
@click.option("--quiet-build", metavar="MINUTES", type=MINUTES, help="A build's quiet window.")
@click.option("--quiet-diagnostic", metavar="MINUTES", type=MINUTES, help="A diagnosis's.")
def change(
    name: str,
    daily_usd: str | None,
    task_usd: str | None,
    quiet_build: int | None,
    quiet_diagnostic: int | None,
) -> None:
    """Change a goal's budgets or quiet windows, and show them."""
    from hq_core.budgets import allowances
    from hq_core.budgets.money import dollars, parse_usd
    from hq_core.goals.naming import find_goal
    from hq_core.steering.quiet_window import quiet_minutes, set_quiet_minutes
    from hq_core.steering.tables import PhaseKind

    windows = {PhaseKind.BUILD: quiet_build, PhaseKind.DIAGNOSTIC: quiet_diagnostic}
    with writing() as tx:
        found = find_goal(tx, name)
        if daily_usd is not None:
            allowances.set_daily_budget(tx, found, parse_usd(daily_usd, "The daily budget"))
        if task_usd is not None:
            allowances.set_task_budget_default(tx, found, parse_usd(task_usd, "A task's budget"))
        for kind, minutes in windows.items():
            if minutes is not None:
                set_quiet_minutes(tx, found.id, kind, minutes)
        day, task = allowances.daily_budget(tx, found), allowances.task_budget_default(tx, found)
        quiet = ", ".join(f"{kind} {quiet_minutes(tx, found.id, kind)} min" for kind in windows)
    echo(f"{found.name}: {dollars(day)} a day, {dollars(task)} a task. Quiet windows: {quiet}.")
