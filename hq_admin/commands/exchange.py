"""Moving lists in, and a goal out."""

from pathlib import Path

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option, one_goal_option, reading
from hq_admin.output import echo, echo_json

EXAMPLES = 5


@hq.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@one_goal_option
@click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["beads", "csv", "checklist"]),
    help="Default: by the file's ending.",
)
@click.option("--encoding", default="utf-8-sig", help="Default: UTF-8.")
@click.option(
    "--column",
    "columns",
    metavar="MEANING=NAME",
    multiple=True,
    help="How to read a sheet's column, such as title=Card or status=List.",
)
@click.option("--all", "whole", is_flag=True, help="List every record behind each count.")
@json_option
def import_(
    sources: tuple[str, ...],
    goal: str | None,
    dry_run: bool,
    form: str | None,
    encoding: str,
    columns: tuple[str, ...],
    whole: bool,
    as_json: bool,
) -> None:
    """Bring in a beads export, a checklist, a CSV file, or a forge's open issues by its URL."""
    from hq_admin.exchange.import_sources import import_sources

    reports = import_sources(sources, goal, form, encoding, columns, dry_run=dry_run)
    if as_json:
        echo_json([report.plain() for report in reports])
        return
    echo("\n".join(line for each in reports for line in each.lines(None if whole else EXAMPLES)))
    if dry_run:
        echo("This was a dry run: nothing was changed.")
    elif any(report.counts["backlog"] for report in reports):
        echo("Nothing is hired until you ask: write to the bot which task to take up.")


@hq.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@json_option
def survey(folder: Path, as_json: bool) -> None:
    """Say what each folder in DIR holds, and how to bring it in. It changes nothing."""
    from hq_admin.exchange.survey import survey, survey_lines
    from hq_core.base.plain_text import printable

    rows = survey(folder)
    if as_json:
        echo_json(rows)
    else:
        # The lines go out as bytes, so that a name in another encoding still names its folder.
        click.echo(printable("\n".join(survey_lines(rows))).encode(errors="surrogateescape"))


@hq.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@one_goal_option
def export(folder: Path, goal: str | None) -> None:
    """Write a goal as readable files, which `hq import DIR` reads back."""
    from hq_admin.exchange.export_goal import export_goal
    from hq_core.records.goals.find_goal import find_goal

    with reading() as tx:
        export_goal(tx, found := find_goal(tx, goal), folder)
    echo(f"Wrote the goal {found.name} to {folder}, with the notes and documents of all goals.")
    echo("It holds no surfaces, routines, connections or settings: `hq backup` keeps everything.")
