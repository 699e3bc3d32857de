"""`hq routine` and `hq away`."""

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import (
    goal_id,
    goal_option,
    json_option,
    one_goal_option,
    reading,
    writing,
)
from hq_admin.output import echo, echo_rows


@hq.group()
def routine() -> None:
    """Requests that file themselves on a schedule."""


@routine.command()
@click.argument("cron")
@click.argument("text", nargs=-1, required=True)
@one_goal_option
def add(cron: str, text: tuple[str, ...], goal: str | None) -> None:
    """Start a routine: hq routine add '0 9 * * mon' the sales report"""
    from hq_core.records.goals.dates import local_text
    from hq_core.records.goals.find_goal import find_active_goal
    from hq_core.rules.routines.lifecycle import add_routine

    with writing() as tx:
        added = add_routine(tx, find_active_goal(tx, goal), " ".join(text), cron)
        first = local_text(tx, added.next_at)
    echo(f"{added.name} is started. Its first turn is at {first}.")


@routine.command("list")
@json_option
@goal_option
def list_routines(as_json: bool, goal: str | None) -> None:
    """List the routines."""
    from hq_core.rules.routines.lifecycle import routine_rows

    with reading() as tx:
        rows = routine_rows(tx, goal_id(tx, goal))
    echo_rows(rows, ("id", "goal", "when", "next", "text"), as_json, "No routines.")


@routine.command()
@click.argument("name", metavar="ROUTINE")
def stop(name: str) -> None:
    """Stop a routine for good."""
    from hq_core.rules.routines.lifecycle import stop_routine

    with writing() as tx:
        stopped = stop_routine(tx, name)
    echo(f"{stopped.name} is stopped.")


@hq.command()
@click.argument("until", nargs=-1)
def away(until: tuple[str, ...]) -> None:
    """Hold all that HQ starts by itself until a date. `hq away off` ends it early."""
    from hq_core.records.goals.dates import future_moment, local_text
    from hq_core.records.routines.away import away_until, come_back, go_away

    with writing() as tx:
        if until == ("off",):
            come_back(tx)
        elif until:
            go_away(tx, future_moment(tx, " ".join(until)))
        end = away_until(tx)
        said = f"You are away until {local_text(tx, end)}." if end else "You are not away."
    echo(said)
