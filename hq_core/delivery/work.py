"""Work as it travels between a clone and Postgres."""

import hashlib
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Work:
    base: str  # the surface's commit that it stands on; empty with no surface
    head: str  # the clone's last commit
    tip: str  # `head` plus whatever was uncommitted; the same commit if nothing was
    bundle: bytes  # `base..tip` as a git bundle; empty when they are the same commit

    @cached_property
    def digest(self) -> str:
        """Of the bundle. Kept, so that a large one is not hashed again under the write lock."""
        return hashlib.sha256(self.bundle).hexdigest()

    @classmethod
    def none_on(cls, base: str) -> "Work":
        return cls(base, base, base, b"")


@dataclass(frozen=True)
class Change:
    """What work does to its base."""

    paths: list[str]
    added: int
    removed: int
    diff: str
