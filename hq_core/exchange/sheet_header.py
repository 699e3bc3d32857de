"""Finding a sheet's header, its delimiter, and what each column means."""

import csv
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hq_core.base.errors import Refused
from hq_core.base.limits import SHEET_HEADER_LINES
from hq_core.base.plain_text import one_line
from hq_core.exchange.vocabulary import COLUMNS, plain_word

DELIMITERS = ",;\t|"
TEXT = "text"  # the meaning of a column that goes into the task's text as it is
MEANINGS = (*dict.fromkeys(COLUMNS.values()), TEXT)
SINGLE = ("title", "priority", "indent")


class Header(NamedTuple):
    start: int  # the index of its line
    delimiter: str
    names: list[str]
    meanings: list[str]


def named_columns(given: Sequence[str]) -> dict[str, str]:
    """`title=Card` gives the meaning of the column `card`."""
    named = {}
    for each in given:
        meaning, _, name = each.partition("=")
        if plain_word(meaning) not in MEANINGS or not name.strip():
            choices = ", ".join(MEANINGS)
            raise Refused(f"Write --column {each} as MEANING=NAME, with one of: {choices}.")
        named[plain_word(name)] = plain_word(meaning)
    return named


def find_header(location: str, top: list[str], named: Mapping[str, str]) -> Header:
    """Takes the line and the delimiter that give the most known columns."""
    best, most = None, 0
    for delimiter in DELIMITERS:
        rows = [_cells(line, delimiter) for line in top]
        for index, names in enumerate(rows):
            meanings = _meanings(names, named)
            known = sum(meaning != TEXT for meaning in meanings)
            if "title" in meanings and known > most and not _is_data(rows[:index], names, known):
                best, most = Header(index, delimiter, names, meanings), known
    if best is None:
        first = one_line(next(filter(str.strip, top), ""), 120)
        raise Refused(
            f"{location} has no header that HQ knows in its first {SHEET_HEADER_LINES} lines, "
            f"which begin with {first!r}: name the column of tasks `title`, "
            "or give its name with --column title=NAME. Nothing was imported."
        )
    if missing := set(named) - set(map(plain_word, best.names)):
        columns = one_line(", ".join(best.names), 300)
        raise Refused(f"{location} has no column {min(missing)!r}. It has: {columns}.")
    return best._replace(names=[name or "Note" for name in best.names])


def _cells(line: str, delimiter: str) -> list[str]:
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_data(above: list[list[str]], names: list[str], known: int) -> bool:
    """A row of data can hold a word such as "name". It shows by the table that began above it."""
    width = sum(map(bool, names))
    # A line such as `Project:,Shop` is a caption.
    widths = [sum(map(bool, row)) for row in above if row and not row[0].endswith(":")]
    if known == width or not widths:
        return False
    return max(widths) >= width or (known == 1 and sum(each > 1 for each in widths) > 1)


def _meanings(names: list[str], named: Mapping[str, str]) -> list[str]:
    """What the owner named comes first, and replaces the columns that HQ would take for it."""
    words = [plain_word(name) for name in names]
    meanings = [named.get(word, TEXT) for word in words]
    unnamed = set(words) - set(named)
    for word, meaning in COLUMNS.items():
        if word in unnamed and meaning not in named.values():
            for index in (n for n, each in enumerate(words) if each == word):
                if meaning not in SINGLE or meaning not in meanings:
                    meanings[index] = meaning
    return meanings
