"""Turns what a project asks for into a version that this host has or can fetch."""

import shlex
from collections.abc import Callable
from functools import cache

from workers.projects.wishes import Wish
from workers.sandbox import toolchain_store
from workers.sandbox.toolchain_kinds import KINDS, is_within

# The makers of these publish every release on npm, and a lock file is bound to its release.
ON_NPM = ("pnpm", "yarn", "bun")


def choose(wish: Wish, on_host: str | None) -> str | None:
    """The version for the recipe: the pin, or else a series, so that all workers agree."""
    kind = KINDS[wish.name]

    def tested(version: str) -> bool:
        is_tested = any(is_within(version, _series(wish.name, each)) for each in wish.tested)
        return wish.allows(version) and (is_tested or not wish.tested)

    def usual(version: str) -> bool:
        return tested(version) and is_within(version, kind.usual)

    def near(version: str) -> bool:
        return is_within(version, _series(wish.name, wish.pin))

    published = cache(lambda: toolchain_store.published_versions(wish.name))
    at_hand = [*([on_host] if on_host else []), *toolchain_store.stored_versions(wish.name)]

    def find(fits: Callable[[str], bool]) -> str | None:
        return next(filter(fits, at_hand), None) or next(filter(fits, published()), None)

    if on_host and tested(on_host):
        found: str | None = on_host
    else:
        may_be_usual = kind.usual and usual(f"{kind.usual}.99")
        found = (find(usual) if may_be_usual else None) or find(tested) or find(wish.allows)
    if found:
        # A series would not hold a range for a tool that has none, such as uv.
        is_bound = not kind.series and wish.text and wish.is_understood
        return wish.pin or (found if is_bound else _series(wish.name, found))
    if wish.pin and wish.name not in ON_NPM and kind.series and (found := find(near)):
        return _series(wish.name, found)
    return None


def install_from_npm(wish: Wish) -> str:
    """The command that installs a package manager's release which conda-forge lacks."""
    is_berry = wish.name == "yarn" and not (wish.pin.startswith("1.") or wish.allows("1.22.22"))
    package = "@yarnpkg/cli-dist" if is_berry else wish.name
    return shlex.join(["npm", "install", "--global", f"{package}@{wish.pin or wish.text}"])


def _series(name: str, version: str) -> str:
    return ".".join(version.split(".")[: KINDS[name].series])
