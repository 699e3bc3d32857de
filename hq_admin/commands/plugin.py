"""`hq plugin`: a Claude Code plugin, as roles and skills."""

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, one_goal_option, reading
from hq_admin.commands.skill import path_option, replace_option
from hq_admin.output import echo, echo_rows


@hq.group()
def plugin() -> None:
    """Claude Code plugins: agents come in as roles, and skills and commands as skills."""


@plugin.command()
@click.argument("location")
@path_option
@replace_option
def add(location: str, path: str, replace: bool) -> None:
    """Install or update a plugin from a folder or a git URL, and list what is left out."""
    from hq_admin.team.plugins import add_plugin

    echo("\n".join(add_plugin(location, path, replace=replace)))


@plugin.command()
@click.argument("name")
@one_goal_option
def on(name: str, goal: str | None) -> None:
    """Give a goal the plugin's roles, and the use of its skills."""
    from hq_admin.team.roles import editing_roles
    from hq_core.rules.skills.plugins import find_plugin, roles_from, switch_on

    with editing_roles(goal) as (tx, settings, where):
        found = find_plugin(tx, name)
        left_out = switch_on(tx, settings, found, where)
        roles = ", ".join(roles_from(tx, found, where)) or "none"
    echo("\n".join([f"{name} is on. Roles: {roles}", *(f"Left out: {each}" for each in left_out)]))


@plugin.command()
@click.argument("name")
@one_goal_option
def off(name: str, goal: str | None) -> None:
    """Take a plugin out of a goal. Its roles finish the tasks that they have."""
    from hq_admin.team.roles import editing_roles
    from hq_core.rules.skills.plugins import find_plugin, switch_off

    with editing_roles(goal) as (tx, settings, where):
        switch_off(tx, settings, find_plugin(tx, name), where)
    echo(f"{name} is off.")


@plugin.command()
@click.argument("name")
def remove(name: str) -> None:
    """Switch a plugin off everywhere, and forget it."""
    from hq_admin.team.roles import editing_roles
    from hq_core.rules.skills.plugins import find_plugin, remove_plugin

    with editing_roles(None) as (tx, settings, _):
        remove_plugin(tx, settings, find_plugin(tx, name))
    echo(f"{name} is removed.")


@plugin.command("list")
@json_option
@goal_option
def list_plugins(as_json: bool, goal: str | None) -> None:
    """List the plugins, where each is on, and what was left out."""
    from sqlalchemy import select

    from hq_core.model.goals import Goal
    from hq_core.model.skills import Plugin
    from hq_core.rules.skills.plugins import goals_using

    with reading() as tx:
        only = goal_id(tx, goal)
        rows = [
            {key: getattr(each, key) for key in ("name", "source", "pin", "left_out")}
            | {"goals": [tx.get_one(Goal, used).name for used in goals_using(tx, each)]}
            for each in tx.scalars(select(Plugin).order_by(Plugin.name)).all()
            if only is None or only in goals_using(tx, each)
        ]
    if not as_json:
        rows = [r | {key: "; ".join(r[key]) for key in ("goals", "left_out")} for r in rows]
    columns = ("name", "goals", "source", "left_out")
    echo_rows(rows, columns, as_json, "No plugins yet: `hq plugin add LOCATION`.")
