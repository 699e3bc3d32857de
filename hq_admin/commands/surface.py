"""Adding and changing the repositories that receive work."""

from pathlib import Path
from typing import Any

import click

from hq_admin.commands import hq
from hq_admin.commands.shared import json_option, one_goal_option, reading, together
from hq_admin.output import echo, echo_rows


def _folders(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    """'' clears the list. As a path it would be the current folder, which would be shared."""
    folder = click.Path(exists=True, file_okay=False, resolve_path=True)
    return tuple(each and folder.convert(each, option, context) for each in given)


forge_option = click.option(
    "--forge",
    type=click.Choice(["github", "gitea", "none"], case_sensitive=False),
    help="Default: recognised from the address. With none, HQ pushes to the base itself.",
)
surface_options = together(
    click.option("--branch", help="The branch to merge into. Default: the repository's own."),
    click.option(
        "--check", "checks", metavar="CMD", multiple=True, help="Must pass before a merge."
    ),
    click.option(
        "--tests",
        metavar="PATTERN",
        multiple=True,
        help="More files that are tests, as in .gitignore. With ! in front, files that are not.",
    ),
    click.option("--setup", metavar="CMD", help="Installs what the checks need."),
    click.option(
        "--toolchain",
        "toolchains",
        metavar="NAME[@VERSION]",
        multiple=True,
        help="Such as node@22. Fetched if the host lacks it. Default: what the project asks for.",
    ),
    click.option("--service", "services", metavar="NAME", multiple=True, help="postgres or redis."),
    click.option("--env", metavar="NAME=VALUE", multiple=True, help="Set in each sandbox."),
    click.option(
        "--file",
        "files",
        metavar="PATH[=SOURCE]",
        multiple=True,
        help="A test-only file, such as .env. Agents can read it.",
    ),
    click.option(
        "--share",
        "shares",
        metavar="FOLDER",
        callback=_folders,
        multiple=True,
        help="A folder that sandboxes see read-only.",
    ),
    click.option("--host", "hosts", multiple=True, help="A host that setup and checks may reach."),
    click.option(
        "--site",
        "allowed_sites",
        metavar="HOST",
        multiple=True,
        help="A site that roles may fetch without asking, or 'web search'.",
    ),
    click.option("--about", metavar="TEXT", help="What it holds, for the producer."),
    click.option("--preview", metavar="CMD", help="Makes pictures of the base and the change."),
    click.option(
        "--review/--no-review", "wants_review", default=None, help="Ask a reviewer first."
    ),
    click.option(
        "--history",
        type=click.Choice(["squash", "keep"], case_sensitive=False),
        help="Default: squash, one commit a task. With keep, a role's commits land too.",
    ),
    forge_option,
    click.option("--forge-url", metavar="URL", help="The forge's site, if the address hides it."),
    click.option("--bot", "bots", metavar="LOGIN", multiple=True, help="A reviewing bot to hear."),
)


@hq.group()
def surface() -> None:
    """The git repositories that receive work."""


@surface.command()
@click.argument("name")
@click.argument("location")
@surface_options
def add(name: str, location: str, branch: str | None, **given: Any) -> None:
    """Add a repository by its path or URL, and try its checks."""
    from hq_admin.surfaces.forges import ForgeOptions
    from hq_admin.surfaces.setup import add_and_try

    add_and_try(name, location, branch, ForgeOptions.taken_from(given), given)


@surface.command()
@click.argument("name")
@click.option(
    "--toolchain", "toolchains", metavar="NAME[@VERSION]", multiple=True, help="Such as node@22."
)
def new(name: str, toolchains: tuple[str, ...]) -> None:
    """Start a project whose repository HQ keeps and backs up."""
    from hq_admin.surfaces.projects import start

    start(name, toolchains)


@surface.command()
@click.argument("name")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def clone(name: str, folder: Path | None) -> None:
    """Clone a surface, such as a project that HQ keeps."""
    from hq_admin.surfaces import projects

    projects.clone(name, folder or Path(name))


@surface.command()
@click.argument("name")
@click.argument("folder", default=".", type=click.Path(path_type=Path))
def archive(name: str, folder: Path) -> None:
    """Write a zip of a surface's files, and a git bundle of its history."""
    from hq_admin.surfaces import projects

    projects.archive(name, folder)


@surface.command()
@click.argument("name")
@click.argument("location")
@forge_option
def publish(name: str, location: str, forge: str | None) -> None:
    """Move a project that HQ keeps to an empty repository of yours."""
    from hq_admin.surfaces import projects
    from hq_admin.surfaces.forges import ForgeOptions

    projects.publish(name, location, ForgeOptions(forge))


@surface.command()
@click.argument("name")
@one_goal_option
def fix(name: str, goal: str | None) -> None:
    """Have a coder work out a surface's setup and checks, for you to approve."""
    from hq_admin.surfaces.projects import repair

    repair(name, goal)


@surface.command("set")
@click.argument("name")
@surface_options
def change(name: str, branch: str | None, **given: Any) -> None:
    """Change a surface. An option replaces its earlier values; give it '' to clear them."""
    from hq_admin.surfaces.forges import ForgeOptions
    from hq_admin.surfaces.setup import change_and_try

    change_and_try(name, branch, ForgeOptions.taken_from(given), given)


@surface.command()
@click.argument("name")
def token(name: str) -> None:
    """Replace a surface's forge token. It is asked for, or read from standard input."""
    from hq_admin.surfaces.forges import replace_token

    replace_token(name)


@surface.command()
@click.argument("name")
def check(name: str) -> None:
    """Run a surface's setup and checks on its base."""
    from hq_admin.surfaces.forges import ForgeOptions
    from hq_admin.surfaces.setup import change_and_try

    if not change_and_try(name, None, ForgeOptions(), {}):
        raise SystemExit(1)


@surface.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a surface that no task has used."""
    from hq_admin.surfaces.setup import forget

    forget(name)
    echo(f"{name} is removed. A repository of your own is untouched.")


@surface.command("list")
@json_option
def list_surfaces(as_json: bool) -> None:
    """List the surfaces, which all goals share."""
    from hq_core.model.forges import Hosting
    from hq_core.records.delivery.surfaces import all_surfaces, recipe_of
    from workers.base.git_command import redacted

    with reading() as tx:
        rows = [
            {
                "name": each.name,
                "location": redacted(each.location),
                "branch": each.branch,
            }
            | {"history": each.history, "sites": each.allowed_sites}
            | {"forge": hosting.kind if (hosting := tx.get(Hosting, each.id)) else None}
            | recipe_of(each).model_dump(mode="json", exclude={"env", "files"})
            | {"setup_failure": each.setup_failure}
            for each in all_surfaces(tx)
        ]
    columns = ("name", "location", "branch", "forge", "checks")
    failing = ("setup_failure",) if any(row["setup_failure"] for row in rows) else ()
    echo_rows(rows, columns + failing, as_json, "No surfaces yet: `hq surface add NAME LOCATION`.")
