"""What an import did with one list."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.exchange.records import Note

COUNTS = {
    "backlog": "into the backlog",
    "done": "as done",
    "cancelled": "as cancelled",
    "joined": "joined to a task from another list",
    "known": "already here",
}
PARTS = ("parents", "blockers", "links", "comments")


@dataclass
class Report:
    location: str
    left_out: list[Note]
    notes: list[Note]
    columns: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def leaving_out_refused(self, tx: Tx, place: str) -> Iterator[None]:
        try:
            with tx.begin_nested():
                yield
        except Refused as refusal:
            self.left_out.append(Note("it does not fit here", place, str(refusal)))

    def plain(self) -> dict[str, Any]:
        return {
            "source": self.location,
            **{name: self.counts[name] for name in (*COUNTS, *PARTS)},
            "columns": self.columns,
            "left_out": [note._asdict() for note in self.left_out],
            "notes": [note._asdict() for note in self.notes],
        }

    def lines(self, examples: int | None) -> Iterator[str]:
        """With at most `examples` for each reason."""
        counts = self.counts
        new = counts["backlog"] + counts["done"] + counts["cancelled"]
        yield f"{self.location}: {new:,} new {'task' if new == 1 else 'tasks'}"
        yield from (f"  {counts[n]:,} {words}" for n, words in COUNTS.items() if counts[n])
        if parts := [f"{name}: {counts[name]:,}" for name in PARTS if counts[name]]:
            yield f"  {', '.join(parts)}"
        for meaning in dict.fromkeys(self.columns.values()):
            names = ", ".join(name for name, read in self.columns.items() if read == meaning)
            yield f"  Read as {meaning}: {one_line(names, 300)}"
        yield from _grouped("Left out", self.left_out, examples)
        yield from _grouped("Note", self.notes, examples)


def _grouped(heading: str, notes: Sequence[Note], examples: int | None) -> Iterator[str]:
    by_reason: dict[str, list[Note]] = defaultdict(list)
    for note in notes:
        by_reason[note.reason].append(note)
    for reason, alike in by_reason.items():
        yield f"  {heading} ({len(alike):,}): {one_line(reason)}"
        for note in alike[:examples]:
            yield f"    {one_line(note.place, 80)}: {one_line(note.detail, 160)}"
        if examples is not None and len(alike) > examples:
            yield f"    and {len(alike) - examples:,} more, which --all lists"
