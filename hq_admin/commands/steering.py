"""Stopping, pausing, taking work over by hand, and the steering report."""

from pathlib import Path

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, reading, writing
from hq_admin.output import echo, echo_json

folder_argument = click.argument("folder", type=click.Path(path_type=Path), required=False)


@hq.command()
@click.argument("task")
def stop(task: str) -> None:
    """Stop a task at once, and keep its work."""
    from hq_core.records.tasks.records import find_task
    from hq_core.rules.steering.pauses import stop_task

    with writing() as tx:
        stop_task(tx, found := find_task(tx, task))
    echo(f"{found.name} is stopped. `hq resume {found.name}` goes on.")


@hq.command()
@goal_option
def pause(goal: str | None) -> None:
    """Pause all work. Running commands finish first."""
    from hq_core.rules.steering.pauses import pause_named

    with writing() as tx:
        pause_named(tx, goal)
    echo("Paused. `hq resume` goes on.")


@hq.command()
@click.argument("task", required=False)
@goal_option
def resume(task: str | None, goal: str | None) -> None:
    """Go on after a pause, or with a stopped task."""
    from hq_core.rules.budgets.shortages import offer_money_again
    from hq_core.rules.steering.pauses import resume_named

    with writing() as tx:
        resume_named(tx, task or goal)
        short = [question.line for question in offer_money_again(tx)]
    echo("\n".join(short) or "Work goes on.")


@hq.command()
@click.argument("task")
@folder_argument
def take(task: str, folder: Path | None) -> None:
    """Take a task over: its branch is cloned into FOLDER (default: ./TASK)."""
    from hq_admin.tasks.by_hand import take_into

    take_into(task, folder)


@hq.command()
@click.argument("task")
@folder_argument
@click.option("--note", default="", help="What you did, for whoever goes on.")
@click.option("--finished", is_flag=True, help="Send it to the checks and review, not to its role.")
def release(task: str, folder: Path | None, note: str, finished: bool) -> None:
    """Hand a taken task back, with your commits and uncommitted files."""
    from hq_admin.tasks.by_hand import release_from

    release_from(task, folder, note, finished)


@hq.command()
@click.option("--days", type=click.IntRange(1, 3650), default=7, help="How far back. Default: 7.")
@json_option
@goal_option
def steering(days: int, as_json: bool, goal: str | None) -> None:
    """Show how often roles were interrupted, and with what."""
    from hq_core.views.steering.report import report_text, steering_report

    with reading() as tx:
        report = steering_report(tx, days, goal_id(tx, goal))
        text = report_text(tx, report)
    if as_json:
        echo_json(vars(report))
    else:
        echo(text)
