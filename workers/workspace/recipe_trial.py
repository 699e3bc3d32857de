"""Running a recipe on the base: the owner's own, or a draft that they have yet to see."""

from collections.abc import Callable
from pathlib import Path

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.records.delivery.recipe import Outcome, Recipe
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.delivery.work import Work
from workers.network.reach import Reach
from workers.sandbox.scratch import remove
from workers.sandbox.site import Site
from workers.workspace.mirrors import fetch_base
from workers.workspace.preview import PreviewRun, set_up_and_preview
from workers.workspace.workshop import Workshop

# A draft's setup is an agent's command, so it reaches these and not the whole network.
REGISTRIES = frozenset({
    "pypi.org", "files.pythonhosted.org", "registry.npmjs.org", "registry.yarnpkg.com",
    "proxy.golang.org", "sum.golang.org", "index.crates.io", "static.crates.io", "rubygems.org",
    "index.rubygems.org", "repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org",
    "repo.packagist.org",
})  # fmt: skip

# It is told the name of each step as that begins, and the command if the step has one.
Progress = Callable[[str, str], None]


def try_on_base(
    db: Database, settings: Settings, scratch: Path, surface: Surface, progress: Progress
) -> list[Outcome]:
    """The checks' outcomes, or that of the setup if it failed."""
    workshop = _fresh(db, settings, scratch, surface)
    recipe = workshop.site.recipe
    if recipe.setup:
        progress("setup", recipe.setup)
    if failed := workshop.set_up():
        return [failed]
    if recipe.checks:
        progress("checks", ", ".join(recipe.checks))
    return workshop.run_checks()


def try_preview(db: Database, settings: Settings, scratch: Path, surface: Surface) -> PreviewRun:
    return set_up_and_preview(_fresh(db, settings, scratch, surface), surface.preview)


def try_draft(
    db: Database, settings: Settings, scratch: Path, surface: Surface, draft: Recipe
) -> list[Outcome]:
    workshop = _fresh(db, settings, scratch, surface)
    try:
        workshop.site.recipe = draft
        reach = _setup_reach(surface)
        return _with_checks(workshop.site, surface, workshop.site.set_up(reach).outcome)
    finally:
        remove(workshop.clone.path.parent)


def try_draft_here(workshop: Workshop, surface: Surface, draft: Recipe) -> list[Outcome]:
    """In a role's own clone, so that what it installs, and the lock files, are the role's."""
    site = workshop.site.with_other(draft)
    outcomes = _with_checks(site, surface, site.set_up_again(_setup_reach(surface)).outcome)
    workshop.site.kept_out = site.kept_out
    return outcomes


def _fresh(db: Database, settings: Settings, scratch: Path, surface: Surface) -> Workshop:
    base = Work.none_on(fetch_base(db, settings, surface)[1])
    return Workshop.open(db, settings, scratch, surface, base)


def _setup_reach(surface: Surface) -> Reach:
    allowed = frozenset([*recipe_of(surface).hosts, *surface.learned_hosts])
    return Reach(allowed | REGISTRIES)


def _with_checks(site: Site, surface: Surface, setup: Outcome | None) -> list[Outcome]:
    """A host that the draft names is not yet allowed."""
    if setup and not setup.passed:
        return [setup]
    return [*filter(None, [setup]), *site.run_checks(Reach(frozenset(recipe_of(surface).hosts)))]
