"""From a command's options to a surface that has been tried on its base."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hq_admin.connect import database
from hq_admin.output import echo
from hq_admin.surfaces.forges import ForgeOptions, connect_forge
from hq_core.base.errors import Refused
from hq_core.base.plain_text import ending, one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting
from hq_core.records.delivery.recipe import Outcome, Recipe
from hq_core.records.delivery.surfaces import (
    find_surface,
    recipe_of,
    remove_surface,
    require_new_name,
)
from hq_core.rules.forges.forge_link import set_branch, set_hosting
from hq_core.rules.surfaces.recipes import set_recipe
from hq_core.rules.team.sites import sites_named
from workers.base.forge_tokens import git_access
from workers.base.git_address import without_token
from workers.git.location import inspect, normalised
from workers.sandbox.host import check_share
from workers.sandbox.probe import require_sandbox
from workers.sandbox.scratch import remove
from workers.sandbox.toolchain_supply import supply
from workers.surfaces.adding import Choices, add_repository, try_proposal
from workers.surfaces.new_projects import begin_if_empty
from workers.workspace.mirrors import mirror_of, surface_folder
from workers.workspace.preview import name_of
from workers.workspace.recipe_trial import try_on_base, try_preview

OWN_COLUMNS = ("about", "history", "preview", "wants_review")
SITES = "allowed_sites"
OUTPUT_CHARACTERS = 1500


def add_and_try(
    name: str, location: str, branch: str | None, wish: ForgeOptions, given: dict[str, Any]
) -> None:
    location, token = without_token(location.strip())
    location = normalised(location)
    chosen, columns = _recipe_values(given, location), _columns(given)
    require_sandbox()
    with database() as (settings, db), scratch_in(settings) as scratch:
        with db.read() as tx:
            require_new_name(tx, name)
        hosting = connect_forge(settings, location, wish, token)
        if begin_if_empty(settings, scratch, location, branch):
            echo("It was empty, so HQ made its first commit.")
        choices = Choices(branch, hosting, chosen, columns)
        surface, proposal = add_repository(db, settings, name, location, choices, _progress)
        if "checks" not in chosen and proposal.recipe.checks:
            echo(f"Proposed from its files; `hq surface set {name}` changes them.")
        for asked, used in proposal.substitutes.items():
            echo(f"It asks for {asked}, which HQ cannot fetch, and gets {used}.")
        for path, fault in proposal.unread.items():
            echo(f"Nothing is taken from {one_line(path)}, which is broken: {fault}")
        echo(f"Added {name}, on the branch {surface.branch}.")
        _report(surface, *try_proposal(db, settings, scratch, surface, proposal, _progress))
        _report_preview(db, settings, scratch, surface)


def change_and_try(
    name: str, branch: str | None, wish: ForgeOptions, given: dict[str, Any]
) -> bool:
    require_sandbox()
    with database() as (settings, db), scratch_in(settings) as scratch:
        with db.read() as tx:
            surface = find_surface(tx, name)
            location, hosting = surface.location, tx.get(Hosting, surface.id)
        if wish.kind or wish.site:
            hosting = connect_forge(settings, location, wish.filled_from(hosting))
        elif wish.bots:
            if not hosting:
                raise Refused(f"{name} is on no forge, so it has no bots: give --forge too.")
            hosting.bots = wish.named_bots
        if branch:
            _, default_branch = inspect(location, git_access(settings, location))
            mirror_of(settings, Surface(name=name, location=location, branch=branch)).fetch()
        supply(Recipe(**_recipe_values(given, location)).toolchains)
        with db.write() as tx:
            surface = find_surface(tx, name)
            values = surface.recipe | _recipe_values(given, surface.location)
            if (recipe := Recipe(**values)) != recipe_of(surface):
                set_recipe(tx, surface, recipe)
            for column, value in _columns(given).items():
                setattr(surface, column, value)
            set_hosting(tx, surface, hosting)
            if branch:
                set_branch(tx, surface, branch, default_branch)
        _report(surface, outcomes := try_on_base(db, settings, scratch, surface, _progress))
        _report_preview(db, settings, scratch, surface)
        return all(outcome.passed for outcome in outcomes)


def forget(name: str) -> None:
    with database() as (settings, db), db.write() as tx:
        remove_surface(tx, surface := find_surface(tx, name))
    if (copy := surface_folder(settings, surface)).exists():
        remove(copy)


@contextmanager
def scratch_in(settings: Settings) -> Iterator[Path]:
    settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
    scratch = Path(tempfile.mkdtemp(prefix="trial-", dir=settings.home))
    try:
        yield scratch
    finally:
        remove(scratch)


def _progress(step: str, what: str) -> None:
    if heading := {"toolchains": "Toolchains", "setup": "Running the setup"}.get(step):
        echo(f"{heading}: {what}")


def _report(surface: Surface, outcomes: Sequence[Outcome], left_out: Sequence[str] = ()) -> None:
    for command in left_out:
        echo(f"Left out, as it fails on the base: {command}")
    for outcome in outcomes:
        verdict = "Passes" if outcome.passed else f"Fails with exit {outcome.exit_code}"
        echo(f"{verdict} on the base: {outcome.command}")
        if not outcome.passed and outcome.output.strip():
            echo(ending(outcome.output.rstrip(), OUTPUT_CHARACTERS))
    if surface.setup_failure:
        echo(f"No role is hired on it until that works: `hq surface set {surface.name} --setup`.")
    elif not all(outcome.passed for outcome in outcomes):
        echo("Work on it is accepted only when every check passes, unless you waive one.")
    elif not outcomes:
        echo(f"It has no checks, and each merge line will say so: `hq surface set {surface.name}`.")
    if not all(outcome.passed for outcome in outcomes):
        echo(f"To have a coder work out its recipe: `hq surface fix {surface.name}`.")


def _report_preview(db: Database, settings: Settings, scratch: Path, surface: Surface) -> None:
    if not surface.preview or surface.setup_failure:
        return
    echo(f"Running the preview: {surface.preview}")
    preview = try_preview(db, settings, scratch, surface)
    with db.read() as tx:
        failure = preview.failure(tx)
    if preview.digests:
        echo(f"The preview made: {one_line(', '.join(map(name_of, preview.digests)), 400)}")
    if failure:
        said = ending(preview.outcome.output.rstrip(), OUTPUT_CHARACTERS)
        echo(f"The preview failed: {failure}\n{said}".strip())


def _columns(given: dict[str, Any]) -> dict[str, Any]:
    columns = {column: given[column] for column in OWN_COLUMNS if given.get(column) is not None}
    return columns | ({SITES: sites_named(given[SITES])} if given.get(SITES) else {})


def _recipe_values(given: dict[str, Any], location: str) -> dict[str, Any]:
    values: dict[str, Any] = {
        name: value if isinstance(value, str) else [str(each) for each in value if each]
        for name, value in given.items()
        if name not in (*OWN_COLUMNS, SITES) and value not in (None, ())
    }
    if "env" in values:
        values["env"] = dict(map(_variable, values["env"]))
    if "files" in values:
        values["files"] = dict(_test_file(each, location) for each in values["files"])
    for share in Recipe(**values).shares:
        check_share(Path(share))  # once saved, a refused one would stop every run
    return values


def _variable(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not equals:
        raise Refused(f"--env {given} has no value: write it as NAME=VALUE.")
    return name, value


def _test_file(given: str, location: str) -> tuple[str, str]:
    """Reads a test file.

    With no source, it is the file of that name in the owner's own checkout.
    """
    path, _, named = given.partition("=")
    source = Path(named).expanduser() if named else Path(location, path)
    try:
        return path, source.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as failure:
        raise Refused(
            f"Cannot read {source} ({getattr(failure, 'strerror', 'it is not UTF-8')}): "
            "name a text file, as --file PATH=SOURCE."
        ) from None
