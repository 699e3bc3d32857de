"""A list of tasks as every reader hands it over, whatever its format."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from hq_core.base.errors import Refused
from hq_core.base.limits import IMPORT_RECORDS
from hq_core.model.tasks import DEFAULT_PRIORITY, State

PARENT = "parent-child"
BLOCKS = "blocks"
BLOCKING = frozenset({BLOCKS, "conditional-blocks", "waits-for"})
_PLAIN_QUOTES = str.maketrans("‘’“”«»", "''" + '"' * 4)


class Remark(NamedTuple):
    author: str
    text: str
    at: datetime | None = None


class RecordEdge(NamedTuple):
    """An edge from the child, or from the one that waits, to the record whose `ref` is `target`."""

    kind: str
    target: str


@dataclass(slots=True)
class Record:
    place: str  # where a person finds it: `line 12`
    title: str
    ref: str = ""  # what the list's edges call it
    listed_as: str = ""  # the id by which people know it
    body: str = ""
    state: State = State.BACKLOG
    priority: int = DEFAULT_PRIORITY
    created_at: datetime | None = None
    closed_at: datetime | None = None
    comments: Sequence[Remark] = ()
    ties: Sequence[RecordEdge] = ()
    extras: dict[str, Any] | None = None  # beads fields that HQ only carries, such as labels
    own_task: int | None = None  # the task that HQ exported it from
    # A later import knows it by `key`, or failing that by `mark`, which survives a move.
    key: str = ""
    mark: str = ""


class Note(NamedTuple):
    reason: str
    place: str
    detail: str = ""


@dataclass
class TaskList:
    location: str  # an absolute path, or an address
    records: list[Record] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # a sheet's, each with its meaning
    _alike: Counter[str] = field(default_factory=Counter)

    def add(self, record: Record, *identity: object) -> None:
        """`identity` is what stays the same when the list is edited. Repeats are numbered."""
        if len(self.records) >= IMPORT_RECORDS:
            raise Refused(f"{self.location} has over {IMPORT_RECORDS:,} tasks: split it.")
        record.key = key = digest(self.location, *identity)
        if repeats := self._alike[key]:
            record.key = digest(key, repeats)
        self._alike[key] += 1
        self.records.append(record)

    def add_by_title(self, record: Record, parent_title: str = "") -> None:
        """For a record with no id of its own."""
        title = same_title(record.title)
        record.mark = digest(self.location, title)
        self.add(record, title, same_title(parent_title))

    def broken(self, line: int, cause: str) -> Refused:
        return Refused(f"{self.location}, line {line}: {cause}. Nothing was imported.")


def same_title(title: str) -> str:
    """Equal for titles that differ only in case, spacing, typography or a final full stop."""
    if not title.isascii():
        title = unicodedata.normalize("NFKC", title).translate(_PLAIN_QUOTES)
    return " ".join(title.casefold().split()).rstrip(".")


def digest(*parts: object) -> str:
    joined = "\0".join(map(str, parts))
    return blake2b(joined.encode(errors="replace"), digest_size=10).hexdigest()
