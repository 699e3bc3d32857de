"""Work as it travels between a clone and Postgres."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from hq_core.records.delivery.changed_files import ChangedFile
from hq_core.records.delivery.packs import PIECE_BYTES, Pack, write_joined

WORK_REF = "refs/heads/work"
# The keys of `Work.refs`. A tree of new Git LFS files has each under its SHA-256.
LARGE_FILES_REF = "refs/large-files"
BRANCHES = "refs/branches/"  # those that `head` does not contain, by name
STASHES = "refs/stashes/"  # numbered from the oldest
CHECKPOINTS = "refs/checkpoints/"  # what the snapshots before this one held, likewise
LARGE_FILES_ASIDE_REF = "refs/large-files-aside"  # of those three


@dataclass(frozen=True)
class Work:
    base: str  # the surface's commit that it stands on; empty with no surface
    head: str  # the last commit of the task's branch
    tip: str  # `head` plus whatever was uncommitted; the same commit if nothing was
    # Together they hold each object once that `tip` and `refs` need and `base` lacks.
    packs: tuple[Pack, ...] = ()
    refs: Mapping[str, str] = field(default_factory=dict)
    # What was amiss in the clone, by kind. `texts/findings.md` puts each kind into words.
    findings: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def none_on(cls, base: str) -> "Work":
        return cls(base, base, base)

    def under(self, prefix: str) -> dict[str, str]:
        return {
            ref.removeprefix(prefix): commit
            for ref, commit in self.refs.items()
            if ref.startswith(prefix)
        }

    def alone(self) -> "Work":
        """Only what would land, with nothing that its author set aside."""
        refs = {ref: tree for ref, tree in self.refs.items() if ref == LARGE_FILES_REF}
        return replace(self, refs=refs, findings={})

    def as_bundle(self) -> Iterator[bytes]:
        """A file that `git fetch` reads."""
        needs = f"-{self.base}\n" if self.base else ""
        refs = {WORK_REF: self.tip, **self.refs}
        listed = "".join(f"{commit} {ref}\n" for ref, commit in refs.items() if commit)
        yield f"# v2 git bundle\n{needs}{listed}\n".encode()
        with tempfile.TemporaryFile() as joined:
            write_joined(self.packs, joined)
            while piece := joined.read(PIECE_BYTES):
                yield piece


@dataclass(frozen=True)
class Change:
    """What work does to its base."""

    paths: list[str]
    added: int
    removed: int
    diff: str
    files: tuple[ChangedFile, ...] = ()  # in the order of the diff
