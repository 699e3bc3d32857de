"""Gives a sandbox the toolchains of its recipe: the host's where they fit, or else fetched ones."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from hq_core.base.errors import Unavailable
from workers.sandbox import toolchain_store
from workers.sandbox.box import Box
from workers.sandbox.toolchain_kinds import KINDS, is_within

# Each probe gives one line, which is empty if it failed.
PROBES = 'for probe; do said=$(bash -o pipefail -c "$probe" 2>/dev/null) || said=; echo $said; done'
PROBE_TIME = timedelta(minutes=2)


@dataclass(frozen=True)
class Supply:
    folders: list[Path] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)


def host_versions(names: Iterable[str]) -> dict[str, str]:
    """Asks inside a sandbox, since a program that works on the host may lack a part there."""
    asked = list(names)
    if not asked:
        return {}
    probes = [KINDS[name].probe for name in asked]
    lines = Box().run(f"set -f; {PROBES}", *probes, timeout=PROBE_TIME).output.split("\n")
    found = zip(asked, map(toolchain_store.RELEASE.search, lines), strict=False)
    return {name: version[0] for name, version in found if version}


def supply(toolchains: Iterable[str]) -> Supply:
    wanted = {name: version for name, _, version in (each.partition(" ") for each in toolchains)}
    for name in list(wanted):
        if runtime := KINDS[name].runs_on:
            wanted.setdefault(runtime, "")
    on_host, given = host_versions(wanted), Supply()
    for name, version in wanted.items():
        if name in on_host and is_within(on_host[name], version):
            continue
        folder = toolchain_store.fetch(name, _release(name, version or KINDS[name].usual))
        given.folders.append(folder)
        given.env.update({key: value.format(folder) for key, value in KINDS[name].env.items()})
    if series := re.match(r"\d+\.\d+", wanted.get("python", "")):
        # Or else uv would download the very release that .python-version names.
        given.env["UV_PYTHON"] = series[0]
    toolchain_store.prune()
    return given


def _release(name: str, wanted: str) -> str:
    for source in (toolchain_store.stored_versions, toolchain_store.published_versions):
        if found := next((each for each in source(name) if is_within(each, wanted)), None):
            return found
    raise Unavailable(
        f"Neither this host nor conda-forge has {f'{name} {wanted}'.strip()}: "
        "name another version with `--toolchain`."
    )
