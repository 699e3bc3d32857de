"""Proposes a recipe from a project's tracked files, for HQ to try and the owner to see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.records.delivery.recipe import Outcome, Recipe
from workers.projects.project import Project
from workers.projects.survey import survey
from workers.projects.toolchain_choice import ON_NPM, choose, install_from_npm
from workers.projects.wishes import Wish, as_asked
from workers.sandbox.toolchain_store import published_versions
from workers.sandbox.toolchain_supply import host_versions


@dataclass(frozen=True)
class Proposal:
    recipe: Recipe
    optional: tuple[str, ...]  # the checks that stay only if they pass on the base
    substitutes: dict[str, str]  # a toolchain that cannot be had, and the one in its place
    unread: dict[str, str]  # a broken file from which nothing was proposed, and its fault
    asked_versions: dict[str, str]

    def left_out(self, outcomes: Sequence[Outcome]) -> list[str]:
        """The optional checks that were not seen to pass."""
        passed = {outcome.command for outcome in outcomes if outcome.passed}
        return [check for check in self.optional if check not in passed]

    def recipe_after(self, outcomes: Sequence[Outcome]) -> Recipe:
        left_out = self.left_out(outcomes)
        checks = tuple(check for check in self.recipe.checks if check not in left_out)
        return self.recipe.model_copy(update={"checks": checks})


def propose(project: Project, given: Mapping[str, Any]) -> Proposal:
    """`given` holds the fields that the owner chose. With checks, only toolchains are added.

    It may look versions up, but downloads no toolchain.
    """
    whole = survey(project)
    wishes = [] if "toolchains" in given else whole.toolchains
    owns_setup = "checks" in given or "setup" in given
    on_host = host_versions(wish.name for wish in wishes)
    toolchains, substitutes, installs = [], {}, []
    for wish in wishes:
        version = choose(wish, on_host.get(wish.name))
        if version is None and wish.name in ON_NPM and not owns_setup:
            installs.append(install_from_npm(wish))
            continue
        is_met = version is not None and wish.is_understood and wish.pin in ("", version)
        if version is None and owns_setup:  # The owner's own commands may not need that version.
            version = choose(Wish(wish.name), on_host.get(wish.name))
        if version is None:
            raise _unknown(wish)
        toolchains.append(f"{wish.name} {version}".strip())
        if not is_met:
            substitutes[one_line(str(wish), 60)] = toolchains[-1]
    values: dict[str, Any] = {"toolchains": toolchains}
    asked = as_asked(whole.toolchains)
    if "checks" in given:
        return Proposal(Recipe(**{**values, **given}), (), substitutes, project.unread, asked)
    values |= {
        "setup": " && ".join([*installs, *whole.setup]),
        "checks": [*whole.extras, *whole.tests],
        "services": whole.services,
    }
    recipe = Recipe(**{**values, **given, "env": whole.env | given.get("env", {})})
    return Proposal(recipe, tuple(whole.extras), substitutes, project.unread, asked)


def _unknown(wish: Wish) -> Refused:
    newest = "".join(f" (its newest is {each})" for each in published_versions(wish.name)[:1])
    return Refused(
        f"{wish.source or 'The project'} asks for {one_line(str(wish), 60)}, which neither this "
        f"host nor conda-forge has{newest}: correct it there, or choose a version with "
        "`hq surface add --toolchain`."
    )
