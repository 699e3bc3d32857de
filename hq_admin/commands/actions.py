"""`hq action` and `hq lookup`: the commands that the owner defines."""

import sys
from typing import Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import Decorator, json_option, reading, together, writing
from hq_admin.output import echo, echo_rows
from hq_core.base.limits import ACTION_SECONDS


@hq.group()
def action() -> None:
    """Outward commands, such as a deploy, that run once after your tap."""


@hq.group()
def lookup() -> None:
    """Read-only commands, such as a query, that permitted roles may call."""


def definition_options(seconds: int) -> Decorator:
    return together(
        click.argument("name"),
        click.argument("command", nargs=-1),
        click.option("--about", default="", help="What it does. Agents read this."),
        click.option("--arg", "arguments", multiple=True, metavar="NAME[=PATTERN]",
                     help="An argument, written as {NAME} in the command."),
        click.option("--secret", "secrets", multiple=True, metavar="NAME[:VARIABLE]",
                     help="A secret, which the command gets in its environment."),
        click.option("--seconds", type=click.IntRange(1, ACTION_SECONDS), default=seconds,
                     show_default=True, help="Its time limit."),
    )  # fmt: skip


@action.command("add")
@definition_options(seconds=1800)
@click.option("--surface", metavar="NAME", help="Run it in a copy of a commit of this surface.")
@click.option("--after-merge", is_flag=True, help="Offer it after each merge or undo there.")
@click.option("--check", default="", metavar="CMD", help="Must pass just before it runs.")
@click.option("--target", default="", help="What it changes. Default: its own name.")
@click.option("--way-back", default="", help="How to undo it, shown after a merge.")
@click.option("--smtp", metavar="HOST[:PORT]", help="Ready-made: mail. --secret is the password.")
@click.option("--from", "sender", metavar="ADDRESS", help="With --smtp: whom the mail is from.")
@click.option("--user", help="With --smtp: the login. Default: the address.")
@click.option("--comment", metavar="SURFACE", help="Ready-made: a comment on an issue there.")
@click.option("--channel", metavar="@NAME", help="Ready-made: a post to a Telegram channel.")
@click.option("--https", metavar="URL|SECRET", help="Ready-made: a POST to this address.")
def add_action(name: str, surface: str | None, after_merge: bool, **given: Any) -> None:
    """Define an action: hq action add NAME [OPTIONS] -- PROGRAM WORD...

    A ready-made one takes no command.
    """
    from hq_admin.connect import database
    from hq_core.model.actions import Kind
    from hq_core.records.actions.catalogue import add_command
    from hq_core.records.delivery.surfaces import find_surface
    from workers.actions.definitions import definition_from
    from workers.actions.ready_made import OPTIONS, ready_made_definition

    chosen = {option: value for option in OPTIONS if (value := given.pop(option)) is not None}
    with database() as (settings, db), db.write() as tx:
        if chosen:
            definition = ready_made_definition(tx, settings, chosen, bool(surface), **given)
        else:
            definition = definition_from(settings, in_commit=bool(surface), **given)
        found = find_surface(tx, surface) if surface else None
        add_command(tx, Kind.ACTION, name, definition, found, after_landing=after_merge)
    echo(f"{name} is added. It runs only after your tap.")


@lookup.command("add")
@definition_options(seconds=60)
@click.option("--postgres", metavar="SECRET", help="In place of a command: read-only SQL there.")
def add_lookup(name: str, postgres: str | None, **given: Any) -> None:
    """Define a lookup: hq lookup add NAME [OPTIONS] -- PROGRAM WORD..."""
    from hq_admin.connect import database
    from hq_core.model.actions import Kind
    from hq_core.records.actions.catalogue import add_command
    from workers.actions.definitions import definition_from, query_definition

    with database() as (settings, db), db.write() as tx:
        definition = (
            query_definition(postgres, **given) if postgres else definition_from(settings, **given)
        )
        add_command(tx, Kind.LOOKUP, name, definition)
    echo(f"{name} is added. Permit it with `hq role set ROLE --lookups {name}`.")
    echo("A role whose lookups are '*' has it already. The analyst ships so.")


@lookup.command("run")
@click.argument("name")
@click.argument("arguments", nargs=-1, metavar="[ARGUMENT=VALUE]...")
def run_lookup(name: str, arguments: tuple[str, ...]) -> None:
    """Run a lookup, and print what a role would get."""
    import tempfile
    from pathlib import Path

    from hq_admin.connect import database
    from hq_core.base.plain_text import printable
    from hq_core.model.actions import Kind
    from hq_core.records.actions.catalogue import definition_of, find_command
    from workers.actions.runner import Runner

    values = dict(each.partition("=")[::2] for each in arguments)
    with database() as (settings, db), tempfile.TemporaryDirectory() as scratch:
        with db.read() as tx:
            definition = definition_of(find_command(tx, Kind.LOOKUP, name))
        done = Runner(settings, definition, Path(scratch)).look_up(values)
    click.echo(printable(done.text) if sys.stdout.isatty() else done.output, nl=False)
    click.echo(printable(done.errors), nl=False, err=True)
    sys.exit(1 if done.exit_code else 0)


def add_list_and_remove(group: click.Group) -> None:
    @group.command("list", help=f"List the {group.name}s. Every goal has the same ones.")
    @json_option
    def list_them(as_json: bool) -> None:
        from hq_core.model.actions import Kind
        from hq_core.records.actions.catalogue import listing

        with reading() as tx:
            rows = listing(tx, Kind(str(group.name)))
        empty = f"There is none: see `hq {group.name} add --help`."
        echo_rows(rows, ("name", "command", "secrets", "about"), as_json, empty)

    @group.command("remove", help=f"Remove the {group.name} NAME. What has not begun will not run.")
    @click.argument("name")
    def remove(name: str) -> None:
        from hq_core.model.actions import Kind
        from hq_core.records.actions.catalogue import find_command
        from hq_core.rules.actions.removal import remove_command

        with writing() as tx:
            remove_command(tx, find_command(tx, Kind(str(group.name)), name))
        echo(f"{name} is removed.")


add_list_and_remove(action)
add_list_and_remove(lookup)
