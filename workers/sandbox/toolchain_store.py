"""The toolchains that this host has fetched: a folder for each version, shared by all surfaces."""

import contextlib
import re
import time
from pathlib import Path

from hq_core.base.limits import TOOLCHAIN_IDLE_TIME
from workers.base import programs
from workers.sandbox.toolchain_kinds import KINDS, numbers

PREFIX = "toolchain-"
RELEASE = re.compile(r"[0-9]+(\.[0-9]+)*")


def stored_versions(name: str) -> list[str]:
    """The newest first."""
    marks = programs.programs_folder().glob(f"{PREFIX}{name}-*/{programs.WHOLE}")
    return _newest_first([mark.parent.name.rpartition("-")[2] for mark in marks])


def published_versions(name: str) -> list[str]:
    """The newest first, with no pre-release."""
    return _newest_first(programs.versions_of(KINDS[name].package))


def fetch(name: str, version: str) -> Path:
    """The folder of this very version, which is downloaded on its first use."""
    kind = KINDS[name]
    folder = programs.installed(
        f"{PREFIX}{name}-{version}",
        (f"{kind.package} =={version}", *kind.companions),
        options=("--keep-no-packages", *(["--no-dependencies"] if kind.runs_on else [])),
    )
    (folder / programs.WHOLE).touch()
    return folder


def prune() -> None:
    """Removes what no sandbox has used for long. It is fetched again if a recipe needs it."""
    for mark in programs.programs_folder().glob(f"{PREFIX}*/{programs.WHOLE}"):
        with contextlib.suppress(FileNotFoundError):  # Another process was quicker.
            if time.time() - mark.stat().st_mtime > TOOLCHAIN_IDLE_TIME.total_seconds():
                programs.uninstall(mark.parent.name)


def _newest_first(versions: list[str]) -> list[str]:
    return sorted(set(filter(RELEASE.fullmatch, versions)), key=numbers, reverse=True)
