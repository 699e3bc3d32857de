"""Reading a spreadsheet saved as CSV. Its header says which delimiter it has."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice

from hq_core.base.errors import Refused
from hq_core.base.limits import IMPORT_BYTES, SHEET_HEADER_LINES
from hq_core.exchange.records import (
    BLOCKS,
    PARENT,
    Note,
    Record,
    RecordEdge,
    Remark,
    TaskList,
    same_title,
)
from hq_core.exchange.vocabulary import (
    COLUMNS,
    plain_word,
    priority_named,
    state_named,
    whole_number,
)
from hq_core.model.tasks import DEFAULT_PRIORITY, State

DELIMITERS = ",;\t|"
REPEATABLE = ("comment", "blockers", "body")

Cells = defaultdict[str, list[str]]


def read_sheet(found: TaskList, lines: Iterable[str]) -> None:
    csv.field_size_limit(IMPORT_BYTES)
    lines = iter(lines)
    top = list(islice(lines, SHEET_HEADER_LINES))
    start, delimiter, header = _header(found, top)
    for number, line in enumerate(top[:start], 1):
        if text := line.strip(f'{DELIMITERS}" \n'):
            found.left_out.append(Note("above the header", f"line {number}", text))
    rest = chain(top[start + 1 :], lines)
    rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    meanings, number = _meanings(header), start + 2
    named: list[tuple[Record, list[str], list[str]]] = []
    try:
        for row in rows:
            row = [cell.strip().replace("\xa0", " ") for cell in row]
            if any(row[len(header) :]):
                cause = f"it has {len(row)} cells, and the header has {len(header)}"
                raise found.broken(number, f"{cause}: put quotes around a cell with {delimiter!r}")
            cells: Cells = defaultdict(list)
            for name, meaning, cell in zip(header, meanings, row, strict=False):
                if cell:
                    cells[meaning or "other"].append(cell if meaning else f"{name}: {cell}")
            if row == header or (cells and not cells["title"]):
                reason = "the header again" if row == header else "it has no title"
                found.left_out.append(Note(reason, f"line {number}", " ".join(row)))
            elif cells:
                named.append((_add(found, number, cells), cells["parent"], cells["blockers"]))
            number = start + 2 + rows.line_num
    except csv.Error as failure:
        raise found.broken(number, f"a quote is out of place or never closed ({failure})") from None
    _add_edges(named)


def _header(found: TaskList, top: list[str]) -> tuple[int, str, list[str]]:
    """The line and the delimiter that give the most known columns."""
    best, most = None, 0
    for index, line in enumerate(top):
        for delimiter in DELIMITERS:
            row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [cell.strip() for cell in row]
            meanings = _meanings(names)
            if "title" in meanings and (known := sum(map(bool, meanings))) > most:
                best, most = (index, delimiter, names), known
    if best is None:
        raise Refused(
            f"{found.location} has no header in its first {SHEET_HEADER_LINES} lines: "
            "name the column of tasks `title`. Nothing was imported."
        )
    index, delimiter, names = best
    while not names[-1]:
        names.pop()
    return best if "" not in names else (index, delimiter, [n or "Note" for n in names])


def _meanings(header: list[str]) -> list[str | None]:
    words = [plain_word(name) for name in header]
    meanings: list[str | None] = [None] * len(header)
    for word, meaning in COLUMNS.items():
        for index in (n for n, each in enumerate(words) if each == word):
            if meaning in REPEATABLE or meaning not in meanings:
                meanings[index] = meaning
    return meanings


def _add(found: TaskList, number: int, cells: Cells) -> Record:
    record = Record(f"line {number}", cells["title"][0])
    record.comments = tuple(Remark("", text) for text in cells["comment"])
    for text in cells["state"]:
        if (state := state_named(text)) is None:
            found.notes.append(Note("an unknown status, taken as open", record.place, text))
            cells["other"].append(f"Status: {text}")
        record.state = state or State.BACKLOG
    for text in cells["priority"]:
        if (priority := priority_named(text)) is None:
            found.notes.append(Note("an unknown priority, taken as normal", record.place, text))
            cells["other"].append(f"Priority: {text}")
        record.priority = DEFAULT_PRIORITY if priority is None else priority
    record.body = "\n\n".join(filter(None, [*cells["body"], "\n".join(cells["other"])]))
    if cells["id"]:
        record.place = f"{cells['id'][0]}, {record.place}"
    record.ref = whole_number(cells["id"][0]) if cells["id"] else record.place
    # A row is not known by its id alone, which is often its number and shifts with a new row.
    found.add_by_title(record, "".join(cells["id"] or cells["parent"]))
    return record


def _add_edges(named: list[tuple[Record, list[str], list[str]]]) -> None:
    """A cell names another row by its id or its title, or several rows in a list."""
    refs = {same_title(record.title): record.ref for record, _, _ in reversed(named)}
    refs |= {same_title(record.ref): record.ref for record, _, _ in named}

    def targets(text: str, separators: tuple[str, ...] = (r"[,;|\n]", r"\s+")) -> list[str]:
        name = same_title(text)
        if ref := refs.get(name) or refs.get(whole_number(name.lstrip("#"))):
            return [ref]
        if not separators:
            return [text.strip()]
        parts = [part for part in re.split(separators[0], text) if part.strip()]
        split = [ref for part in parts for ref in targets(part, separators[1:])]
        return split if any(same_title(ref) in refs for ref in split) else [text.strip()]

    for record, parents, blockers in named:
        record.ties = tuple(
            RecordEdge(kind, target)
            for kind, cells in ((PARENT, parents), (BLOCKS, blockers))
            for cell in cells
            for target in targets(cell)
        )
