"""Gives the built package the versions that were tested, so that any way to install gets them."""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


class PinnedDependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        wanted = self.config["dependencies"]
        constraints = Path(self.root, "constraints.txt").read_text()
        metadata["dependencies"] = [*wanted, *pins_for(wanted, constraints)]


def pins_for(wanted: list[str], constraints: str) -> list[str]:
    """Leaves out what only the extras need. A line reads `idna==3.10  # via httpx, yarl`."""
    pins, users = {}, {}
    for line in constraints.splitlines():
        pin, _, via = line.partition("# via ")
        name = pin.partition("==")[0]
        pins[name], users[name] = pin.strip(), set(via.split(", "))
    needed: set[str] = {canonicalize_name(Requirement(each).name) for each in wanted}
    while more := {name for name in pins if users[name] & needed} - needed:
        needed |= more
    return [pin for name, pin in pins.items() if name in needed]
