"""What a recipe needs once its project asks for other versions of its toolchains."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from hq_core.records.delivery.recipe import Recipe
from workers.projects.toolchain_choice import ON_NPM, choose, install_from_npm
from workers.projects.wishes import ANY, Wish
from workers.sandbox.toolchain_supply import host_versions


@dataclass
class VersionChanges:
    recipe: Recipe
    followed: list[Wish] = field(default_factory=list)
    lacking: list[Wish] = field(default_factory=list)  # versions that cannot be had


def follow_versions(recipe: Recipe, wishes: Iterable[Wish]) -> VersionChanges:
    """It adds no toolchain, and keeps each version that still fits."""
    changes = VersionChanges(recipe)
    for wish in wishes:
        if wish.is_understood and wish.text not in ANY:
            if (new := _following(changes.recipe, wish)) is None:
                changes.lacking.append(wish)
            elif new != changes.recipe:
                changes.recipe = new
                changes.followed.append(wish)
    return changes


def _following(recipe: Recipe, wish: Wish) -> Recipe | None:
    name, setup = wish.name, recipe.setup
    versions = dict(each.partition(" ")[::2] for each in recipe.toolchains)
    installed = re.search(rf"npm install --global ('@?{name}[^']*'|@?{name}\S*)", setup)
    if name in ON_NPM and installed:
        setup = setup.replace(installed[0], install_from_npm(wish))
    elif name not in versions or (versions[name] and wish.allows(f"{versions[name]}.99")):
        return recipe
    elif (version := choose(wish, host_versions([name]).get(name))) is not None:
        versions[name] = version
    elif name in ON_NPM:
        del versions[name]
        setup = " && ".join(filter(None, [install_from_npm(wish), setup]))
    else:
        return None
    toolchains = tuple(" ".join(each).strip() for each in versions.items())
    return recipe.model_copy(update={"toolchains": toolchains, "setup": setup})
