"""`hq memory` and `hq doc`: what agents know of the owner."""

from pathlib import Path

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import TextCommand, reading, writing
from hq_admin.output import echo


@hq.command(cls=TextCommand)
@click.argument("text", nargs=-1)
@click.option("--surface", metavar="NAME", help="The note is for the roles that work there.")
@click.option("--edit", metavar="NUMBER", type=int, help="Put TEXT in place of this note.")
@click.option("--forget", metavar="NUMBER", type=int, help="Drop this note.")
def memory(
    text: tuple[str, ...], surface: str | None, edit: int | None, forget: int | None
) -> None:
    """Read the notes, or add TEXT to those that all goals and roles share."""
    from hq_core.model.actors import OWNER
    from hq_core.records.delivery.surfaces import find_surface
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.goals import memory as notes
    from hq_core.views.notes import memory_lines

    with writing() as tx:
        goal, on = find_goal(tx), find_surface(tx, surface) if surface else None
        if forget is not None:
            notes.forget(tx, goal.id, OWNER, forget)
        if text or edit is not None:
            line, is_new = " ".join(text), edit is None
            notes.remember(tx, goal.id, OWNER, line, edit, shared=is_new, surface=on)
        lines = memory_lines(tx, goal)
    echo("\n".join(lines))


@hq.group()
def doc() -> None:
    """Documents that roles are handed, such as a price list."""


@doc.command()
@click.argument("name")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--about", default="", help="What it holds. Roles read this.")
def keep(name: str, file: Path, about: str) -> None:
    """Keep a copy of FILE, or replace the document of that name."""
    from hq_core.base.limits import DOCUMENT_BYTES
    from hq_core.records.goals.documents import Content, keep_document

    with file.open("rb") as opened:
        content = Content(file.name, opened.read(DOCUMENT_BYTES + 1))
    with writing() as tx:
        name = keep_document(tx, name, content, about).name
    echo(f"{name} is kept.")


@doc.command("list")
def list_documents() -> None:
    """List the documents."""
    from hq_core.views.notes import document_lines

    with reading() as tx:
        lines = document_lines(tx)
    echo("\n".join(lines) or "There is none: see `hq doc keep --help`.")


@doc.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a document. Redirect the output to get the file as it is."""
    import sys

    from hq_core.base.storage.blobs import load_blob
    from hq_core.records.goals.documents import find_document

    with reading() as tx:
        content = load_blob(tx, find_document(tx, name).blob)
    if sys.stdout.isatty():
        echo(content.decode(errors="replace"))
    else:
        click.echo(content, nl=False)


@doc.command()
@click.argument("name")
def forget(name: str) -> None:
    """Drop a document."""
    from hq_core.records.goals.documents import forget_document

    with writing() as tx:
        forget_document(tx, name)
    echo(f"{name} is forgotten.")
