"""`hq source` and `hq send`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import (
    TextCommand,
    goal_id,
    goal_option,
    json_option,
    one_goal_option,
    reading,
    together,
    writing,
)
from hq_admin.output import echo, echo_rows

if TYPE_CHECKING:
    from hq_core.rules.sources.lifecycle import Terms

terms_options = together(
    click.option("--words", metavar="TEXT", help="What to do with each of its events."),
    click.option("--usd", metavar="DOLLARS", help="Its daily budget. Default: 5."),
    click.option("--rate", type=int, help="Items an hour; more become one. Default: 20."),
    click.option("--ask-first/--no-ask-first", default=None, help="Ask before a role is hired."),
)


def _terms(words: str | None, usd: str | None, rate: int | None, ask_first: bool | None) -> "Terms":
    from hq_core.records.budgets.money import parse_usd
    from hq_core.rules.sources.lifecycle import Terms

    return Terms(words, None if usd is None else parse_usd(usd, "--usd"), rate, ask_first)


@hq.group()
def source() -> None:
    """Where outside events come from: scripts, mail, issues, watches and webhooks."""


@source.command()
@click.argument("name")
@click.argument("kind", default="script")
@click.argument("settings", nargs=-1, metavar="[FIELD=VALUE]...")
@one_goal_option
@terms_options
def add(name: str, kind: str, settings: tuple[str, ...], goal: str | None, **terms: Any) -> None:
    """Add a source. `hq source kinds` lists each kind's fields."""
    from hq_admin.connect import database
    from hq_admin.sources import hook_instructions, typed_settings
    from hq_core.records.goals.find_goal import find_active_goal
    from hq_core.records.sources.webhook import Webhook
    from hq_core.rules.sources.lifecycle import add_source
    from hq_core.wiring.sources import parse_kind

    parsed = parse_kind(kind, typed_settings(settings))
    with database() as (own, db), db.write() as tx:
        add_source(tx, find_active_goal(tx, goal), name, parsed, _terms(**terms))
        is_hook = isinstance(parsed, Webhook)
        how = hook_instructions(tx, own, name) if is_hook else parsed.shown(tx, name)
    echo(f"{name} is added. {how}")


@source.command()
def kinds() -> None:
    """List the kinds of source, with their fields."""
    from hq_core.wiring.sources import SOURCE_KINDS

    echo("\n\n".join(click.wrap_text(kind.usage()) for kind in SOURCE_KINDS.values()))


@source.command("set")
@click.argument("name")
@terms_options
def change(name: str, **terms: Any) -> None:
    """Change a source's words, budget, rate or asking."""
    from hq_core.records.sources.lookup import find_source
    from hq_core.rules.sources.lifecycle import change_source

    if all(value is None for value in terms.values()):
        raise click.UsageError("Give --words, --usd, --rate or --ask-first.")
    with writing() as tx:
        change_source(tx, find_source(tx, name), _terms(**terms))
    echo(f"{name} is changed.")


@source.command("list")
@json_option
@goal_option
def list_sources(as_json: bool, goal: str | None) -> None:
    """List the sources, with what each has spent today."""
    from hq_core.views.sources import source_rows

    with reading() as tx:
        rows = source_rows(tx, goal_id(tx, goal))
    columns = ("name", "kind", "goal", "state", "spent", "budget", "rate", "words", "failure")
    echo_rows(rows, columns, as_json, "No sources.")


@source.command()
@click.argument("name", required=False)
@click.option("--dismissed", is_flag=True, help="Only those that led to no work, and why.")
@click.option("--last", type=click.IntRange(1, 100_000), default=50, help="How many. Default: 50.")
@json_option
def events(name: str | None, dismissed: bool, last: int, as_json: bool) -> None:
    """List the newest events, and what became of each."""
    from hq_core.records.sources.lookup import find_source
    from hq_core.views.sources import event_rows

    with reading() as tx:
        found = find_source(tx, name) if name else None
        rows = event_rows(tx, found, last, only_dismissed=dismissed)
    columns = ("task", "source", "last", "count", "state", "title", "why")
    echo_rows(rows, columns, as_json, "No events.")


def _switch(verb: str, summary: str) -> None:
    @source.command(verb, help=summary)
    @click.argument("name")
    def switch(name: str) -> None:
        from hq_core.rules.sources.lifecycle import switch_source

        with writing() as tx:
            said = switch_source(tx, name, verb)
        echo(said)


_switch("pause", "Take no more events from a source for now.")
_switch("resume", "Take a source's events again, and poll it at once.")
_switch("remove", "Remove a source. Its tasks stay.")


@hq.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@click.option("--from", "name", metavar="SOURCE", required=True, help="See `hq source add`.")
@click.option("--key", default="", help="The same key is filed once. Default: a new one.")
@click.option("--title", default="", help="Default: the first line.")
@click.option("--thread", help="Events of one thread follow one task.")
@click.option(
    "--file",
    "paths",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file that comes with it. Repeat it for several.",
)
def send(
    text: tuple[str, ...], name: str, key: str, title: str, thread: str | None, paths: list[Path]
) -> None:
    """File an outside event, as data. With TEXT as -, read it from standard input."""
    from uuid import uuid4

    from hq_admin.connect import database
    from hq_admin.sources import event_file, event_text
    from hq_core.records.sources.kinds import NewEvent
    from hq_core.records.sources.lookup import find_source
    from hq_core.rules.sources.filing import send_event, store_files

    whole = event_text(text)
    with database() as (_, db):
        with db.read() as tx:
            find_source(tx, name)
        files = store_files(db, map(event_file, paths))
        event = NewEvent(key or uuid4().hex, whole, title, thread, files, may_recur=True)
        with db.write() as tx:
            item = send_event(tx, name, event)
    echo(f"Filed as {item.name}." if item else "This key is already filed, so it is only counted.")
