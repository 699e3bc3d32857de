"""`hq role`: the briefs that agents work from."""

from typing import Any

import click

from hq_admin.cli import hq
from hq_admin.commands.shared import echo, goal_option


@hq.group()
def role() -> None:
    """Roles: each has a brief, a model, tools, skills and budgets."""


@role.command("set")
@click.argument("name")
@click.option("--context-tokens", metavar="N", type=click.IntRange(1), help="Its context budget.")
@click.option("--usd", metavar="X", help="What one run may cost.")
@click.option("--model", metavar="NAME[@PROVIDER]")
@click.option("--lookups", metavar="A,B")
@click.option("--hosts", metavar="A,B")
@click.option("--batch", metavar="N", type=click.IntRange(1), help="Tasks in one run, at most.")
@goal_option
def change(name: str, goal: str | None, **given: Any) -> None:
    """Change a role's settings."""
    from hq_admin.connect import database
    from hq_core.budgets.money import dollars, parse_usd
    from hq_core.goals.naming import find_goal
    from hq_core.team.roles import change_role

    changes = {key: value for key, value in given.items() if value is not None}
    if "usd" in changes:
        changes["usd"] = str(parse_usd(changes["usd"], "A role's budget"))
    for key in {"lookups", "hosts"} & changes.keys():
        changes[key] = changes[key].replace(",", " ").split()
    with database() as (_, db), db.write() as tx:
        now = change_role(tx, find_goal(tx, goal).id, name, changes)
    echo(f"{name} v{now.version}: {dollars(now.usd)} and {now.context_tokens:,} tokens a run.")
