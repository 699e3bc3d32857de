"""`hq role`: the briefs that agents work from."""

from pathlib import Path
from typing import Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option, one_goal_option, reading, writing
from hq_admin.output import echo, echo_json, echo_rows

FILE = click.Path(path_type=Path)


@hq.group()
def role() -> None:
    """Roles: each has a brief, a model, tools, skills and budgets."""


@role.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--name", help="Default: the name in the file, or else the file's.")
@one_goal_option
def add(files: tuple[Path, ...], name: str | None, goal: str | None) -> None:
    """Add roles from briefs, Claude Code agent files, or folders of them."""
    from hq_admin.team.roles import add_roles

    if len(files) == 2 and not files[0].suffix and not files[0].exists():  # `add NAME FILE`
        name, files = str(files[0]), files[1:]
    echo(str(add_roles(list(files), name, goal)))


@role.command()
@click.argument("name")
@click.argument("file", required=False, type=FILE)
@one_goal_option
def edit(name: str, file: Path | None, goal: str | None) -> None:
    """Edit a brief in $EDITOR, or replace it with FILE. Its rules stay."""
    from hq_admin.team.roles import edit_brief, replace_brief

    echo(replace_brief(name, file, goal) if file else edit_brief(name, goal))


@role.command("set")
@click.argument("name")
@click.option("--context-tokens", metavar="N", help="The context that one run may fill.")
@click.option("--usd", metavar="X", help="What one run may cost.")
@click.option("--skills", metavar="A,B", help="The skills that it may read.")
@click.option("--model", metavar="NAME[@PROVIDER]", help="Its usual model.")
@click.option("--stronger-model", metavar="NAME", help="For a hard task; `same` for no change.")
@click.option("--fallback-model", metavar="NAME", help="While its provider is out; `same` to wait.")
@click.option("--effort", metavar="LEVEL", help="off, minimal, low, medium, high, xhigh or max.")
@click.option("--tools", metavar="A,B", help="Any of Bash, Read, Edit, Write, Glob and Grep.")
@click.option("--web-tools", metavar="A,B", help="web_search, web_fetch, or both.")
@click.option("--lookups", metavar="A,B", help="The lookups that it may call.")
@click.option("--mcp", metavar="A,B", help="The MCP servers that it may use.")
@click.option("--hosts", metavar="A,B", help="What it may reach: name, name:port or *.name.")
@click.option("--batch", metavar="N", help="The most tasks in one run.")
@click.option("--read-only/--no-read-only", default=None, help="It can change no file.")
@click.option("--open-web/--no-open-web", default=None, help="It reaches any public address.")
@click.option(
    "--trusted-with-private-data/--no-trusted-with-private-data",
    default=None,
    help="Allows it a surface, lookups and MCP servers beside the open web.",
)
@one_goal_option
def change(name: str, goal: str | None, **given: Any) -> None:
    """Change a role's settings. An option replaces its earlier value; '' clears a list or model."""
    from hq_admin.team.roles import change_settings
    from hq_core.records.budgets.money import dollars

    changes = {key: value for key, value in given.items() if value is not None}
    version, brief = change_settings(name, changes, goal)
    echo(
        f"{name} is at version {version}: {dollars(brief.usd)} and {brief.context_tokens:,} tokens "
        f"a run. Skills: {', '.join(brief.skills) or 'none'}."
    )


@role.command()
@click.argument("name")
@click.option("--version", type=int, help="An earlier one, from `hq role history`.")
@click.option("--prompt", is_flag=True, help="As the model reads it, with rules and skills.")
@json_option
@one_goal_option
def show(name: str, version: int | None, prompt: bool, as_json: bool, goal: str | None) -> None:
    """Print a brief, as a file that `hq role edit` takes."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.records.team.brief import Brief, as_file
    from hq_core.records.team.roles import role_at
    from hq_core.records.team.versions import numbered_version

    with reading() as tx:
        stored = numbered_version(tx, find_goal(tx, goal).id, name, version)
        told = role_at(tx, stored)
    if as_json:
        echo_json(told.model_dump(mode="json"))
    else:
        echo(told.body if prompt else as_file(Brief.model_validate(stored.brief)).rstrip())


@role.command("list")
@json_option
@one_goal_option
def list_roles(as_json: bool, goal: str | None) -> None:
    """List a goal's roles."""
    from hq_core.base.settings import load_settings
    from hq_core.records.budgets.money import dollars
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.records.team.roles import all_roles, model_for

    with reading() as tx:
        roles, settings = all_roles(tx, find_goal(tx, goal).id), load_settings()
    rows = [
        each.model_dump(mode="json", exclude={"body", "retired"})
        | {"model": model_for(each, settings), "usd": float(each.usd)}
        for each in roles
    ]
    if not as_json:
        for row, each in zip(rows, roles, strict=True):
            row |= {"usd": dollars(each.usd), "rules": len(each.rules), "skills": len(each.skills)}
    echo_rows(rows, ("name", "version", "model", "usd", "rules", "skills", "lens"), as_json, "")


@role.command()
@click.argument("name")
@json_option
@one_goal_option
def history(name: str, as_json: bool, goal: str | None) -> None:
    """List a role's versions, and how many runs used each."""
    from hq_core.records.chat.time_zone import owner_time
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.records.team.versions import history_of_role, runs_by_version

    with reading() as tx:
        goal_id = find_goal(tx, goal).id
        runs = runs_by_version(tx, goal_id, name)
        rows = [
            {"version": each.version, "by": each.author, "what": each.what}
            | {"at": owner_time(tx, each.at).isoformat("T", "seconds") if each.version else None}
            | {"runs": runs.get(each.version, 0)}
            for each in history_of_role(tx, goal_id, name)
        ]
    echo_rows(rows, ("version", "at", "by", "runs", "what"), as_json, "")


@role.command()
@click.argument("name")
@one_goal_option
def remove(name: str, goal: str | None) -> None:
    """Give a role no new tasks. It finishes those that it has, and its versions stay."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.team.edit_roles import retire_role

    with writing() as tx:
        retire_role(tx, find_goal(tx, goal).id, name)
    echo(f"{name} is removed. `hq role edit {name}` brings it back.")


@role.command()
@click.argument("name")
@click.option("--add", "text", metavar="TEXT", help="Add a rule of your own.")
@click.option("--drop", "number", metavar="N", type=int, help="Drop the rule with this number.")
@json_option
@one_goal_option
def rules(name: str, text: str | None, number: int | None, as_json: bool, goal: str | None) -> None:
    """List a role's rules, or add or drop one."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.records.team.roles import find_role
    from hq_core.rules.team.rules import add_owners_rule, drop_rule

    with writing() as tx:
        goal_id = find_goal(tx, goal).id
        if number is not None:
            drop_rule(tx, goal_id, name, number)
        if text is not None:
            add_owners_rule(tx, goal_id, name, text)
        found = find_role(tx, goal_id, name).rules
    if as_json:
        echo_json([rule.model_dump() for rule in found])
    else:
        lines = (f"{rule.number}. {rule.text} ({rule.task or 'yours'})" for rule in found)
        echo("\n".join(lines) or f"{name} has no rules.")
