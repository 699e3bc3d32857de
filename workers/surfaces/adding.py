"""From an address to a surface that has been tried on its base."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.model.forges import Hosting
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.surfaces import add_surface, find_surface
from hq_core.rules.forges.forge_link import set_branch, set_hosting
from workers.base.forge_tokens import git_access
from workers.git.branches import require_push_access
from workers.git.location import inspect
from workers.projects.description import describe
from workers.projects.project import Project
from workers.projects.proposal import Proposal, propose
from workers.sandbox.toolchain_supply import supply
from workers.workspace.mirrors import mirror_of
from workers.workspace.recipe_trial import Progress, try_on_base


@dataclass(frozen=True)
class Choices:
    """What the owner chose. HQ works out the rest."""

    branch: str | None = None
    hosting: Hosting | None = None
    recipe: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, Any] = field(default_factory=dict)
    must_push: bool = False  # the right to push is tried even with no forge


def add_repository(
    db: Database, settings: Settings, name: str, location: str, chosen: Choices, progress: Progress
) -> tuple[Surface, Proposal]:
    """The surface is stored last, so a refusal leaves none behind."""
    _, default_branch = inspect(location, git_access(settings, location))
    branch = chosen.branch or default_branch
    mirror = mirror_of(settings, Surface(name=name, location=location, branch=branch))
    base = mirror.fetch()
    if chosen.hosting or chosen.must_push:
        require_push_access(mirror, base)
    project = Project.at(mirror, base)
    proposal, about = propose(project, chosen.recipe), describe(project)
    if toolchains := proposal.recipe.toolchains:
        progress("toolchains", ", ".join(toolchains))
        supply(toolchains)
    is_new = not project.files
    with db.write() as tx:
        surface = add_surface(tx, name, location, branch, proposal.recipe_after([]))
        for column, value in {"about": about, "is_new": is_new, **chosen.columns}.items():
            setattr(surface, column, value)
        surface.asked_versions, surface.versions_read_at = proposal.asked_versions, base
        set_branch(tx, surface, branch, default_branch)
        set_hosting(tx, surface, chosen.hosting)
    return surface, proposal


def try_proposal(
    db: Database,
    settings: Settings,
    scratch: Path,
    surface: Surface,
    proposal: Proposal,
    progress: Progress,
) -> tuple[list[Outcome], list[str]]:
    """The outcomes that count, and the optional checks that were left out as they fail."""
    surface.recipe = proposal.recipe.model_dump()
    outcomes = try_on_base(db, settings, scratch, surface, progress)
    surface.recipe = proposal.recipe_after(outcomes).model_dump()
    if proposal.optional:
        with db.write() as tx:
            find_surface(tx, surface.name).recipe = surface.recipe
    left_out = [e.command for e in outcomes if not e.passed and e.command in proposal.optional]
    return [each for each in outcomes if each.command not in left_out], left_out
