"""`hq board` and `hq show`: where the work stands. Looking never touches an agent."""

import json
import sys
from dataclasses import asdict
from datetime import datetime
from typing import Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, reading
from hq_admin.output import echo

TITLE_WIDTH = 70


@hq.command()
@click.option(
    "--limit", type=click.IntRange(0, 1_000), default=10, show_default=True, help="Tasks a lane."
)
@goal_option
@json_option
def board(limit: int, goal: str | None, as_json: bool) -> None:
    """Show what is left until the goal: first what needs you."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.views.board.report import overview_lines
    from hq_core.views.board.view import board_of

    with reading() as tx:
        view = board_of(tx, find_goal(tx, goal), limit)
        lines = [] if as_json else overview_lines(tx, view, TITLE_WIDTH, limit)
    if as_json:
        _echo_view(view)
    else:
        echo("\n".join(lines))


@hq.command()
@click.argument("name", metavar="TASK")
@click.option("--diff", is_flag=True, help="Print its diff: so far, if it is still at work.")
@goal_option
@json_option
def show(name: str, diff: bool, goal: str | None, as_json: bool) -> None:
    """Show one task: its words, specification, checks, runs, cost and history."""
    from hq_admin.connect import database
    from hq_admin.tasks.diffs import Diffs
    from hq_admin.tasks.dossier_text import dossier_text
    from hq_core.records.chat.time_zone import owner_zone
    from hq_core.records.tasks.records import find_task
    from hq_core.views.board.dossier import dossier_of

    with database() as (settings, db):
        with db.read() as tx:
            task = find_task(tx, name, goal_id(tx, goal))
            view, zone = dossier_of(tx, task), owner_zone(tx)
        patch = Diffs(db, settings).of(task) if diff else None
    if as_json:
        _echo_view(view, **{"diff": patch} if diff else {})
    elif patch is None:
        echo(dossier_text(view, zone))
    elif not patch:
        click.echo(f"{task.name} has changed nothing yet.", err=True)
    elif sys.stdout.isatty():
        echo(patch.removesuffix("\n"))
    else:
        # The patch is printed unaltered, so that `git apply` takes it.
        click.echo(patch.encode(), nl=False)


def _echo_view(view: Any, **more: object) -> None:
    """Times and dollars are written as `hq runs` writes them."""

    def written(value: object) -> str:
        return value.isoformat() if isinstance(value, datetime) else f"{value:.6f}"

    click.echo(json.dumps(asdict(view) | more, default=written))
