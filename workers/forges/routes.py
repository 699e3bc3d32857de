"""How work reaches the base: by a push to plain git, or through a pull request."""

from typing import Protocol

from hq_core.base.storage.database import Tx
from hq_core.rules.delivery.undos import Landing
from workers.git.bench import Bench, Combined


class Route(Protocol):
    def read_back(self, base: str) -> Landing | None:
        """Where the work has landed, if it has."""

    def require_ready(self) -> None: ...

    def combine(self, base: str, title: str) -> Combined: ...

    def land(self, combined: Combined, title: str) -> Landing:
        """Raises `BaseMoved` or `NotYet` only if nothing has landed."""

    def note_landing(self, tx: Tx, landing: Landing) -> None: ...


class PlainGit:
    def __init__(self, bench: Bench, kept: str = "", body: str = "") -> None:
        """`kept` is the tip of the commits that land too, and `body` follows the title."""
        self.bench, self._kept, self._body = bench, kept, body

    def read_back(self, base: str) -> Landing | None:
        return self.bench.landing_in(base)

    def require_ready(self) -> None:
        """Plain git has nothing to wait for."""

    def combine(self, base: str, title: str) -> Combined:
        return self.bench.combine(base, f"{title}\n\n{self._body}", self._kept)

    def land(self, combined: Combined, title: str) -> Landing:
        self.bench.land(combined)
        return combined.work.base, combined.work.tip

    def note_landing(self, tx: Tx, landing: Landing) -> None:
        """Plain git has no CI to watch."""
