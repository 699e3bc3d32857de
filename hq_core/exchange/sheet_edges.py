"""The edges of a sheet. A cell names other rows by their ids or their titles."""

import re
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hq_core.exchange.records import BLOCKS, PARENT, Note, Record, RecordEdge, same_title
from hq_core.exchange.vocabulary import whole_number

# A title in a list may hold commas of its own, up to this many parts.
LONGEST_RUN = 6


class Row(NamedTuple):
    record: Record
    cells: Mapping[str, list[str]]  # by meaning


def add_edges(rows: list[Row]) -> list[Note]:
    """Returns the edges that were left out."""
    titles = {same_title(record.title): record for record, _ in reversed(rows)}
    known = ChainMap(_by_id(rows), titles)
    ties: dict[str, list[RecordEdge]] = {record.ref: [] for record, _ in rows}
    outline: list[tuple[int, Record]] = []
    left_out = []
    for record, cells in rows:
        # Jira names one parent in several columns, of which only some lead to a row.
        parents = [list(_targets(cell, known)) for cell in cells["parent"]]
        found = (each for each in parents if any(target in ties for target in each))
        targets = next(found, parents[0] if parents else _outer(outline, record, cells["indent"]))
        ties[record.ref] += [RecordEdge(PARENT, target) for target in targets]
        for cell in cells["blocked by"]:
            ties[record.ref] += [RecordEdge(BLOCKS, target) for target in _targets(cell, known)]
        for waiter in (target for cell in cells["blocks"] for target in _targets(cell, known)):
            if waiter in ties:
                ties[waiter].append(RecordEdge(BLOCKS, record.ref))
            else:
                reason = "a dangling edge, from a record that did not come in"
                left_out.append(Note(reason, record.place, f"{BLOCKS} {waiter}"))
        # Of several rows with one title, a cell means the nearest above it.
        titles[same_title(record.title)] = record
    for record, _ in rows:
        record.ties = tuple(dict.fromkeys(ties[record.ref]))
    return left_out


def _by_id(rows: list[Row]) -> dict[str, Record]:
    """An id that two rows share names neither: a spreadsheet rounds long ones to `1.2E+15`."""
    uses = Counter(record.ref for record, _ in rows)
    ids: dict[str, Record] = {}
    for record, cells in rows:
        if uses[record.ref] > 1:
            record.ref = record.place
        ids |= {same_title(whole_number(other)): record for other in cells["id"][1:]}
    return ids | {same_title(record.ref): record for record, _ in rows}


def _outer(outline: list[tuple[int, Record]], record: Record, indent: list[str]) -> list[str]:
    given = whole_number("".join(indent))
    level = int(given) if re.fullmatch(r"[0-9]{1,3}", given) else 1
    while outline and outline[-1][0] >= level:
        outline.pop()
    outline.append((level, record))
    return [outline[-2][1].ref] if len(outline) > 1 else []


def _targets(cell: str, known: Mapping[str, Record]) -> Iterator[str]:
    """The refs of the rows that a cell lists, and its own words for those that are not there."""

    def find(text: str) -> Record | None:
        name = same_title(text)
        return known.get(name) or known.get(whole_number(name.lstrip("#")))

    if whole := find(cell):
        yield whole.ref
        return
    parts = [part for part in re.split(r"(?<=[,;|\n])", cell) if part.strip(",;| \n")]
    found: list[Record | str] = []
    start = 0
    while start < len(parts):
        for end in range(min(start + LONGEST_RUN, len(parts)), start, -1):
            text = "".join(parts[start:end]).strip(",;| \n")
            if record := find(text):
                found.append(record)
                break
        else:
            words = [find(word) or word for word in text.split()]
            is_list = any(isinstance(word, Record) for word in words)
            found += words if is_list else [text]
        start = end
    if any(isinstance(each, Record) for each in found):
        yield from (each.ref if isinstance(each, Record) else each for each in found)
    else:
        yield cell
