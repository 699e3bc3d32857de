"""Where this host keeps its copy of a surface."""

import hashlib
from pathlib import Path

from hq_core.delivery.tables import Surface
from hq_core.delivery.work import Change, Work
from hq_core.settings import Settings
from workers.git.bench import Bench
from workers.git.mirror import Mirror


def surface_folder(settings: Settings, surface: Surface) -> Path:
    """Named by what it holds, so a restored database cannot meet another repository's copy."""
    digest = hashlib.sha256(f"{surface.location}\n{surface.branch}".encode()).hexdigest()
    return settings.home / "surfaces" / digest[:16]


def mirror_of(settings: Settings, surface: Surface) -> Mirror:
    return Mirror(surface_folder(settings, surface) / "mirror", surface.location, surface.branch)


def change_of(settings: Settings, scratch: Path, surface: Surface | None, work: Work) -> Change:
    """Read from a snapshot, so watching never enters a clone."""
    with Bench.open(scratch, mirror_of(settings, surface) if surface else None, work) as bench:
        return bench.change()
