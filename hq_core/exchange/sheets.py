"""Reading a spreadsheet saved as CSV."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from hq_core.base.limits import IMPORT_BYTES, SHEET_HEADER_LINES
from hq_core.exchange.records import Note, Record, Remark, TaskList
from hq_core.exchange.sheet_edges import Row, add_edges
from hq_core.exchange.sheet_header import DELIMITERS, TEXT, Header, find_header
from hq_core.exchange.vocabulary import (
    COLUMNS,
    is_date,
    plain_word,
    priority_named,
    state_named,
    whole_number,
)
from hq_core.model.tasks import DEFAULT_PRIORITY, State

# Todoist counts from 1, the most urgent, to 4, which a task has unless someone changes it.
TODOIST_PRIORITIES = {"1": "highest", "2": "high", "3": "normal", "4": "normal"}

Cells = defaultdict[str, list[str]]


def read_sheet(found: TaskList, lines: Iterable[str], named: Mapping[str, str]) -> None:
    """`named` holds the meanings that the owner gave to columns."""
    csv.field_size_limit(IMPORT_BYTES)
    lines = iter(lines)
    top = list(islice(lines, SHEET_HEADER_LINES))
    header = find_header(found.location, top, named)
    found.columns = dict(zip(header.names, header.meanings, strict=True))
    for number, line in enumerate(top[: header.start], 1):
        if text := line.strip(f'{DELIMITERS}" \n'):
            found.left_out.append(Note("above the header", f"line {number}", text))
    rows = _rows(found, header, chain(top[header.start + 1 :], lines))
    if {"TYPE", "CONTENT", "INDENT"} <= set(header.names):
        rows = _todoist_tasks(found, rows)
    found.left_out += add_edges([Row(_add(found, number, cells), cells) for number, cells in rows])


def _rows(found: TaskList, header: Header, lines: Iterable[str]) -> Iterator[tuple[int, Cells]]:
    """Each row that has a title, with the number of its first line."""
    rows = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    number, width = header.start + 2, len(header.names)
    # The id that is listed first among the known names is the one that the task is known by.
    ranks = {word: rank for rank, word in enumerate(COLUMNS)}
    order = [
        ranks.get(plain_word(name), -1) if meaning == "id" else 0
        for name, meaning in zip(header.names, header.meanings, strict=True)
    ]
    columns = sorted(range(width), key=order.__getitem__)
    try:
        for row in rows:
            row = [cell.strip().replace("\xa0", " ") for cell in row]
            if any(row[width:]):
                cause = f"it has {len(row)} cells, and the header has {width}"
                fix = f"put quotes around a cell with {header.delimiter!r}"
                raise found.broken(number, f"{cause}: {fix}")
            cells: Cells = defaultdict(list)
            for index in columns:
                if index < len(row) and row[index]:
                    _put(cells, header.names[index], header.meanings[index], row[index])
            is_header = row[:width] == header.names
            if is_header or (cells and not cells["title"]):
                reason = "the header again" if is_header else "it has no title"
                found.left_out.append(Note(reason, f"line {number}", " ".join(row)))
            elif cells:
                yield number, cells
            number = header.start + 2 + rows.line_num
    except csv.Error as failure:
        raise found.broken(number, f"a quote is out of place or never closed ({failure})") from None


def _put(cells: Cells, name: str, meaning: str, cell: str) -> None:
    """A date of closing stays in the text too, as 01/02/2031 can be read in two ways."""
    is_closing = meaning in ("done", "cancelled")
    if meaning == TEXT or (is_closing and is_date(cell)):
        cells[TEXT].append(f"{name}: {cell}")
    if is_closing and (is_date(cell) or state_named(cell) is State.DONE):
        cells["status"].append(meaning)
    elif meaning != TEXT:
        cells["status" if is_closing else meaning].append(cell)


def _todoist_tasks(
    found: TaskList, rows: Iterable[tuple[int, Cells]]
) -> Iterator[tuple[int, Cells]]:
    """In Todoist's export a row can also be a section, a setting, or a note on the task above."""
    tasks: list[tuple[int, Cells]] = []
    section: list[str] = []
    for number, cells in rows:
        typed = [text for text in cells[TEXT] if text.startswith("TYPE: ")]
        kind = typed[0].removeprefix("TYPE: ").lower() if typed else "task"
        if kind == "task":
            cells[TEXT] = [*section, *(text for text in cells[TEXT] if text not in typed)]
            cells["priority"] = [TODOIST_PRIORITIES.get(text, text) for text in cells["priority"]]
            tasks.append((number, cells))
        elif kind == "note" and tasks:
            tasks[-1][1]["comment"] += cells["title"]
        else:
            section = [f"Section: {cells['title'][0]}"] if kind == "section" else section
            found.left_out.append(Note(f"a Todoist {kind}", f"line {number}", cells["title"][0]))
    return iter(tasks)


def _add(found: TaskList, number: int, cells: Cells) -> Record:
    record = Record(f"line {number}", cells["title"][0])
    record.comments = tuple(Remark("", text) for text in cells["comment"])
    # Several columns can bear on the state. Any that closes the task outweighs the others.
    states = {text: state_named(text) for text in cells["status"]}
    closed = (state for state in (State.CANCELLED, State.DONE) if state in states.values())
    record.state = next(closed, State.BACKLOG)
    for text in (text for text, state in states.items() if state is None):
        if not any(states.values()):
            found.notes.append(Note("an unknown status, taken as open", record.place, text))
        cells[TEXT].append(f"Status: {text}")
    for text in cells["priority"]:
        if (priority := priority_named(text)) is None:
            found.notes.append(Note("an unknown priority, taken as normal", record.place, text))
            cells[TEXT].append(f"Priority: {text}")
        record.priority = DEFAULT_PRIORITY if priority is None else priority
    record.body = "\n\n".join(filter(None, [*cells["description"], "\n".join(cells[TEXT])]))
    if cells["id"]:
        record.place = f"{cells['id'][0]}, {record.place}"
        record.listed_as = whole_number(cells["id"][0])
    record.ref = whole_number(cells["id"][0]) if cells["id"] else record.place
    # A row is not known by its id alone, which is often its number and shifts with a new row.
    found.add_by_title(record, "".join((cells["id"] or cells["parent"])[:1]))
    return record
