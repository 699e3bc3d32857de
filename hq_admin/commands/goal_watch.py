"""What a goal remembers and watches: `hq goal show`, `memory`, `step`, `source` and `walk`."""

import click

from hq_admin.commands.goal import goal
from hq_admin.commands.shared import TextCommand, json_option, reading, writing
from hq_admin.output import echo, echo_json

remove_option = click.option("--remove", is_flag=True, help="Take it off the list.")


@goal.command()
@click.argument("name", required=False)
@json_option
def show(name: str | None, as_json: bool) -> None:
    """Show a goal's memory, requests, promises, user's path, sources and findings."""
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.views.goals import goal_lists

    with reading() as tx:
        lists = goal_lists(tx, found := find_goal(tx, name))
    if as_json:
        echo_json({"name": found.name, "purpose": found.purpose, **lists})
        return
    echo(f"{found.name}: {found.purpose or 'no purpose is stated'}")
    for heading, rows in lists.items():
        if rows:
            echo(f"\n{heading.capitalize()}")
        for row in rows:
            echo("  " + " · ".join(str(value) for value in row.values() if value))


@goal.command(cls=TextCommand)
@click.argument("name")
@click.argument("text", nargs=-1)
@click.option("--edit", metavar="NUMBER", type=int, help="Put TEXT in place of this note.")
@click.option("--forget", metavar="NUMBER", type=int, help="Drop this note.")
def memory(name: str, text: tuple[str, ...], edit: int | None, forget: int | None) -> None:
    """Read the producer's memory, or add TEXT to it."""
    from hq_core.model.actors import OWNER
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.goals import memory as notes

    with writing() as tx:
        goal_id = find_goal(tx, name).id
        if forget is not None:
            notes.forget(tx, goal_id, OWNER, forget)
        if text or edit is not None:
            notes.remember(tx, goal_id, OWNER, " ".join(text), edit)
        lines = [f"{note.id}. {note.text}" for note in notes.notes_of(tx, goal_id)]
    echo("\n".join(lines) or "Nothing is remembered.")


@goal.command()
@click.argument("name")
@click.argument("step")
@click.option("--surface", metavar="NAME", help="Where it is tried.")
@click.option("--run", metavar="CMD", help="Tries it daily, in a sandbox, on the surface's base.")
@click.option("--role", metavar="ROLE", help="Tries it in each week with a merge.")
@remove_option
def step(
    name: str, step: str, surface: str | None, run: str | None, role: str | None, remove: bool
) -> None:
    """Add a STEP to the user's path, such as "pays by card", or change it."""
    from hq_core.records.delivery.surfaces import find_surface
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.blind_spots.user_path import remove_step, set_step, steps_of

    with writing() as tx:
        goal_id = find_goal(tx, name).id
        if remove:
            remove_step(tx, goal_id, step)
        else:
            set_step(tx, goal_id, step, find_surface(tx, surface) if surface else None, run, role)
        path = " → ".join(each.name for each in steps_of(tx, goal_id))
    echo(f"The user's path: {path or 'no steps'}.")


@goal.command()
@click.argument("name")
@click.argument("surface")
@click.argument("path")
@click.argument("about", nargs=-1)
@remove_option
def source(name: str, surface: str, path: str, about: tuple[str, ...], remove: bool) -> None:
    """List a file or folder in the index of sources, and say what it is ABOUT."""
    from hq_core.records.delivery.surfaces import find_surface
    from hq_core.records.goals.find_goal import find_goal
    from hq_core.rules.blind_spots.sources import list_source
    from hq_core.rules.blind_spots.walks import walk_of

    if remove == bool("".join(about).strip()):
        raise click.UsageError("Say what the path holds, or give --remove.")
    with writing() as tx:
        walk = walk_of(tx, find_goal(tx, name).id, find_surface(tx, surface).id)
        list_source(tx, walk, path, " ".join(about))
    echo(f"{path} is {'no longer ' if remove else ''}listed.")


@goal.command()
@click.argument("name")
def walk(name: str) -> None:
    """Look for blind spots now, and not at the next turn."""
    from hq_core.records.goals.find_goal import find_active_goal
    from hq_core.rules.blind_spots.walks import walk_soon

    with writing() as tx:
        walk_soon(tx, found := find_active_goal(tx, name))
    echo(f"The walks are due, and `hq up` makes them. Then see `hq goal show {found.name}`.")
