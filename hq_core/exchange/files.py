"""Opening a list. The file is only ever read."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from pydantic import BaseModel, ValidationError

from hq_core.base.errors import Refused
from hq_core.base.limits import IMPORT_BYTES, MIB
from hq_core.base.storage.base import storable
from hq_core.exchange.beads import read_beads
from hq_core.exchange.beads_backup import PARTS, UNREAD, add_backup_part
from hq_core.exchange.checklists import read_checklist
from hq_core.exchange.records import Note, TaskList
from hq_core.exchange.sheet_header import named_columns
from hq_core.exchange.sheets import read_sheet

SUFFIXES = {".jsonl": "beads", ".ndjson": "beads", ".json": "beads", ".csv": "csv", ".tsv": "csv"}
EXPORTED_TASKS, GOAL_FILE = "tasks.jsonl", "goal.json"
ISSUES = "issues.jsonl"
IN_A_PROJECT = (f".beads/{ISSUES}", f".beads/backup/{ISSUES}")
IN_A_FOLDER = (EXPORTED_TASKS, ISSUES, f"backup/{ISSUES}", *IN_A_PROJECT)
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")

Watch = Callable[[TextIO], Iterable[str]]
Shape = TypeVar("Shape", bound=BaseModel)


def read_list(
    path: Path,
    form: str | None = None,
    encoding: str = "utf-8-sig",
    watch: Watch = iter,
    columns: Sequence[str] = (),
) -> TaskList:
    """`watch` wraps the file's lines, as a progress bar does. `columns` are as `title=Card`."""
    if path.is_dir():
        inside = [path / name for name in IN_A_FOLDER if (path / name).is_file()]
        if not inside:
            raise Refused(f"{path} is a folder with no export in it: name a file, or survey it.")
        path = inside[0]
    form = form or SUFFIXES.get(path.suffix.lower(), "checklist")
    with _opened(path, encoding, watch) as (found, lines):
        if form == "csv":
            read_sheet(found, lines, named_columns(columns))
        elif columns:
            raise Refused(f"{path} is not a sheet: leave out --column, or add --format csv.")
        else:
            (read_beads if form == "beads" else read_checklist)(found, lines)
    if path.name == ISSUES:
        for name in (name for name in PARTS if path.with_name(name).is_file()):
            with _opened(path.with_name(name), encoding, iter) as (part, lines):
                add_backup_part(found, name, part, lines)
        if path.with_name(UNREAD).is_file():
            found.left_out.append(Note("a file that HQ does not read", UNREAD, "beads's history"))
    return found


def read_json(path: Path, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate_json(path.read_text("utf-8-sig"))
    except (ValueError, OSError) as wrong:
        cause = wrong.errors()[0]["msg"] if isinstance(wrong, ValidationError) else wrong
        raise Refused(f"{path} is broken ({cause}): correct it.") from None


@contextmanager
def _opened(path: Path, encoding: str, watch: Watch) -> Iterator[tuple[TaskList, Iterator[str]]]:
    found = TaskList(storable(str(path.resolve())))
    try:
        if path.stat().st_size > IMPORT_BYTES:
            raise Refused(f"{path} is over {IMPORT_BYTES // MIB} MiB: split it.")
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            yield found, _text(found, watch(file), encoding)
    except OSError as failure:
        raise Refused(f"Cannot read {path}: {failure.strerror}.") from None
    except UnicodeError as failure:
        raise Refused(f"{path} is not {encoding} ({failure}). Nothing was imported.") from None


def _text(found: TaskList, lines: Iterable[str], encoding: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if ("\0" in line or not line.isascii()) and (bad := _NOT_TEXT.search(line)):
            name = encoding.removesuffix("-sig").upper()
            fix = "save the file as UTF-8, or name its encoding with --encoding"
            raise found.broken(number, f"column {bad.start() + 1} is not {name} text: {fix}")
        yield line
