"""Cuts the result of a watch into items: JSON, JSON lines, CSV or text."""

import csv
import io
import json
import re
from dataclasses import dataclass
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.records.sources.watch import Watch

TITLES = ("title", "name", "subject", "summary", "message")
SEARCHED_CHARACTERS = 1000  # of each line


@dataclass(frozen=True)
class Item:
    key: str
    text: str
    title: str = ""
    version: str = ""  # another one means that the key has come again


def items_in(watch: Watch, result: str, *, is_csv: bool = False) -> list[Item]:
    result = result.removeprefix("\ufeff").strip()
    if watch.pattern:
        return _sections(re.compile(watch.pattern), result)
    records = None if is_csv else _json_records(watch, result)
    if records is None and (is_csv or watch.key):
        records = _rows(result, watch.key)
    if records is None:
        lines = filter(None, map(str.strip, result.split("\n")))
        return [Item(line, line) for line in lines]
    return [_item(watch, record) for record in records]


def _json_records(watch: Watch, result: str) -> list[Any] | None:
    if not result.startswith(("[", "{")):
        return None
    try:
        value = json.loads(result)
    except ValueError:
        try:
            return [json.loads(line) for line in result.split("\n") if line.strip()]
        except ValueError:
            return None
    if watch.items:
        value = _field(value, watch.items)
    elif isinstance(value, dict) and (watch.key or "id").partition(".")[0] not in value:
        lists = [each for each in value.values() if isinstance(each, list)]
        if lists[1:]:
            raise Refused(f"The result has several lists: set items to one of {_names(value)}.")
        value = lists[0] if lists else value
    return value if isinstance(value, list) else [] if value is None else [value]


def _rows(result: str, key: str) -> list[Any]:
    csv.field_size_limit(max(len(result), csv.field_size_limit()))
    first = result.partition("\n")[0]
    rows = csv.DictReader(io.StringIO(result), delimiter=max(",;\t", key=first.count))
    if key and rows.fieldnames:  # or else one line of an error would pass for no news
        _field(dict.fromkeys(rows.fieldnames), key)
    return [{name: cell for name, cell in row.items() if name} for row in rows]


def _item(watch: Watch, record: Any) -> Item:
    text = record if isinstance(record, str) else json.dumps(record, ensure_ascii=False, indent=1)
    fields = record if isinstance(record, dict) else {}
    key = _field(record, watch.key) if watch.key else fields.get("id")
    usual = next((fields[name] for name in TITLES if fields.get(name)), None)
    title = _field(record, watch.title) if watch.title else usual
    return Item(
        key=text if key in (None, "") else str(key),
        text=text,
        title=str(title or one_line(text)),
        version=str(_field(record, watch.changed)) if watch.changed else "",
    )


def _field(record: Any, path: str) -> Any:
    """A dot leads into a field, as in `metadata.value`."""
    if isinstance(record, dict) and path in record:
        return record[path]
    first, _, rest = path.partition(".")
    if not isinstance(record, dict) or first not in record:
        raise Refused(f"The result has no field {path}. It has: {_names(record)}.")
    return None if record[first] is None else _field(record[first], rest)


def _names(record: Any) -> str:
    return one_line(", ".join(record), 200) if isinstance(record, dict) else "no fields"


def _sections(pattern: re.Pattern[str], result: str) -> list[Item]:
    """A key that is named again within its own section does not start another."""
    sections: list[tuple[str, list[str]]] = []
    for line in result.splitlines():
        found = pattern.search(line[:SEARCHED_CHARACTERS])
        key = found and found[found.lastindex or 0]
        if key and not (sections and sections[-1][0] == key):
            sections.append((key, []))
        if sections:
            sections[-1][1].append(line)
    return [Item(key, "\n".join(lines).strip()) for key, lines in sections]
