"""`hq skill`: know-how that a role reads when it needs it."""

from typing import Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import goal_id, goal_option, json_option, reading, writing
from hq_admin.output import echo, echo_rows

path_option = click.option("--path", default="", metavar="FOLDER", help="A folder inside LOCATION.")
replace_option = click.option("--replace", is_flag=True, help="Replace one from another source.")


@hq.group()
def skill() -> None:
    """Skills, in the Agent Skills format. A role sees only those that it is given."""


@skill.command()
@click.argument("location")
@path_option
@click.option("--only", default="", metavar="A,B", help="Only the skills in folders so named.")
@replace_option
def add(location: str, path: str, only: str, replace: bool) -> None:
    """Install or update the skills in a folder, or at a git URL or URL#REF."""
    from hq_admin.connect import database
    from workers.skills.installing import add_skills

    names = [name.strip() for name in only.split(",") if name.strip()]
    with database() as (settings, db):
        echo(str(add_skills(db, settings, location, path, names, replace=replace)))
    echo("Give a role its skills with: hq role set ROLE --skills A,B")


@skill.command("list")
@json_option
@goal_option
def list_skills(as_json: bool, goal: str | None) -> None:
    """List the skills, and the roles that have each."""
    from hq_core.records.skills.skill_list import list_tokens
    from hq_core.rules.skills.library import all_skills, roles_everywhere

    with reading() as tx:
        only = goal_id(tx, goal)
        roles = [role for each, role in roles_everywhere(tx) if only in (None, each.id)]
        kept = ("name", "description", "manual_only", "user_invocable", "plugin", "source", "pin")
        rows: list[dict[str, Any]] = [
            {key: getattr(each, key) for key in kept}
            | {"roles": sorted({role.name for role in roles if each.name in role.skills})}
            | {"tokens": 0 if each.manual_only else list_tokens([each])}
            for each in all_skills(tx)
        ]
    if not as_json:
        rows = [row | {"roles": ",".join(row["roles"]), "pin": row["pin"][:19]} for row in rows]
    columns = ("name", "roles", "tokens", "pin", "description")
    echo_rows(rows, columns, as_json, "No skills yet: `hq skill add LOCATION`.")


@skill.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a skill's SKILL.md, and name its other files."""
    from hq_core.base.storage.blobs import load_blob
    from hq_core.rules.skills.library import find_skill

    with reading() as tx:
        found = find_skill(tx, name)
        text, files = load_blob(tx, found.files["SKILL.md"]).decode("utf-8-sig"), found.files
    echo(f"From {found.source}, at {found.pin}\nFiles: {', '.join(sorted(files))}\n\n{text}")


@skill.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a skill that no role has."""
    from hq_core.rules.skills.library import remove_skill

    with writing() as tx:
        remove_skill(tx, name)
    echo(f"{name} is removed.")
