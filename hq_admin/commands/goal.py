"""`hq goal` and `hq move`."""

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, reading, writing
from hq_admin.output import echo, echo_rows

MINUTES = click.IntRange(0, 24 * 60)


@hq.group()
def goal() -> None:
    """Goals: each has its own tasks, producer, roles and budget."""


@goal.command()
@click.argument("name")
@click.argument("purpose", nargs=-1)
def add(name: str, purpose: tuple[str, ...]) -> None:
    """Create a goal. Its PURPOSE gets a plan, and every producer reads it."""
    from hq_core.rules.goals.lifecycle import create_goal
    from hq_core.rules.goals.outlook import ask_for_plan

    with writing() as tx:
        ask_for_plan(tx, created := create_goal(tx, name, " ".join(purpose)))
    name = created.name
    echo(f"{name} is created. Tag a message #{name}, or turn to it with `hq goal use {name}`.")


@goal.command("list")
@json_option
@goal_option
def list_goals(as_json: bool, goal: str | None) -> None:
    """List the goals."""
    from hq_core.views.goals import goal_rows

    with reading() as tx:
        rows = goal_rows(tx, goal_id(tx, goal))
    if not as_json:
        rows = [row | {"current": "*" * row["current"]} for row in rows]
    echo_rows(rows, ("name", "current", "state", "tasks", "daily_usd", "purpose"), as_json, "")


@goal.command()
@click.argument("name")
def use(name: str) -> None:
    """Make a goal the current one, which takes the messages that name no other."""
    from hq_core.records.goals.find_goal import find_active_goal
    from hq_core.rules.goals.lifecycle import make_current

    with writing() as tx:
        make_current(tx, found := find_active_goal(tx, name))
    echo(f"{found.name} is the current goal.")


@goal.command()
@click.argument("name")
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Rename a goal."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.goals.lifecycle import rename_goal

    with writing() as tx:
        rename_goal(tx, found := find_goal(tx, name), new_name)
    echo(f"{name} is now {found.name}.")


@goal.command()
@click.argument("name")
def pause(name: str) -> None:
    """Pause a goal. Running commands finish first, and the work is kept."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.steering import pauses

    with writing() as tx:
        pauses.pause(tx, found := find_goal(tx, name))
    echo(f"{found.name} is paused.")


@goal.command()
@click.argument("name")
def resume(name: str) -> None:
    """End a goal's pause, or bring it back from the archive."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.goals.lifecycle import reopen_goal

    with writing() as tx:
        reopen_goal(tx, found := find_goal(tx, name))
    echo(f"{found.name} goes on.")


@goal.command()
@click.argument("name")
def archive(name: str) -> None:
    """Put a goal away. Nothing is deleted."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.goals.lifecycle import archive_goal

    with writing() as tx:
        archive_goal(tx, found := find_goal(tx, name))
    echo(f"{found.name} is archived. `hq goal resume {found.name}` brings it back.")


@hq.command()
@click.argument("task")
@click.argument("name", metavar="GOAL")
def move(task: str, name: str) -> None:
    """Move a task, with its parts, to another goal."""
    from hq_core.model.actors import OWNER
    from hq_core.records.goals.find_goal import find_active_goal
    from hq_core.records.tasks.records import find_task
    from hq_core.rules.goals.transfers import move_task

    with writing() as tx:
        move_task(tx, found := find_task(tx, task), to := find_active_goal(tx, name), OWNER)
    echo(f"{found.name} is now in {to.name}.")


@goal.command("set")
@click.argument("name")
@click.option("--purpose", metavar="TEXT", help="What the goal is for.")
@click.option("--daily-usd", metavar="X", help="What the goal may spend in a day.")
@click.option("--task-usd", metavar="X", help="What one task may cost, unless it has its own.")
@click.option("--quiet-build", metavar="MINUTES", type=MINUTES, help="A build's quiet window.")
@click.option(
    "--quiet-diagnostic", metavar="MINUTES", type=MINUTES, help="A diagnosis's quiet window."
)
def change(
    name: str,
    purpose: str | None,
    daily_usd: str | None,
    task_usd: str | None,
    quiet_build: int | None,
    quiet_diagnostic: int | None,
) -> None:
    """Change a goal's purpose, budgets or quiet windows, and show them."""
    from hq_core.model.steering import PhaseKind
    from hq_core.records.budgets import allowances
    from hq_core.records.budgets.money import dollars, parse_usd
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.goals.lifecycle import set_purpose
    from hq_core.rules.goals.outlook import ask_for_plan
    from hq_core.rules.steering.quiet_window import quiet_minutes, set_quiet_minutes

    windows = {PhaseKind.BUILD: quiet_build, PhaseKind.DIAGNOSTIC: quiet_diagnostic}
    with writing() as tx:
        found = find_goal(tx, name)
        if purpose is not None:
            set_purpose(tx, found, purpose)
            ask_for_plan(tx, found)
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
