"""How work reaches the base: by a push to plain git, or through a pull request."""

from typing import Protocol

from hq_core.delivery.merging import Landing
from hq_core.storage.database import Tx
from workers.git.bench import Bench, Combined


class Route(Protocol):
    def read_back(self, base: str) -> Landing | None:
        """Where the work has landed, if it has."""

    def require_ready(self) -> None: ...

    def land(self, combined: Combined, title: str) -> Landing:
        """Raises `BaseMoved` or `NotYet` only if nothing has landed."""

    def note_landing(self, tx: Tx, landing: Landing) -> None: ...


class PlainGit:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def read_back(self, base: str) -> Landing | None:
        work = self.bench.work
        if base == work.base or not self.bench.contained_in(base):
            return None
        return self.bench.landing_in(base) or (work.base, work.tip)

    def require_ready(self) -> None:
        """Plain git has nothing to wait for."""

    def land(self, combined: Combined, title: str) -> Landing:
        self.bench.land(combined)
        return combined.work.base, combined.work.tip

    def note_landing(self, tx: Tx, landing: Landing) -> None:
        """Plain git has no CI to watch."""
