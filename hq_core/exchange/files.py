"""Opening a list. The file is only ever read."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from hq_core.base.errors import Refused
from hq_core.base.limits import IMPORT_BYTES, MIB
from hq_core.base.storage.base import storable
from hq_core.exchange.beads import read_beads
from hq_core.exchange.checklists import read_checklist
from hq_core.exchange.records import TaskList
from hq_core.exchange.sheets import read_sheet

READERS = {"beads": read_beads, "csv": read_sheet, "checklist": read_checklist}
SUFFIXES = {".jsonl": "beads", ".ndjson": "beads", ".json": "beads", ".csv": "csv", ".tsv": "csv"}
EXPORTED_TASKS, GOAL_FILE = "tasks.jsonl", "goal.json"
IN_A_FOLDER = (EXPORTED_TASKS, "issues.jsonl", ".beads/issues.jsonl")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")

Watch = Callable[[TextIO], Iterable[str]]


def read_list(
    path: Path, form: str | None = None, encoding: str = "utf-8-sig", watch: Watch = iter
) -> TaskList:
    """`watch` wraps the file's lines, as a progress bar does."""
    if path.is_dir():
        inside = [path / name for name in IN_A_FOLDER if (path / name).is_file()]
        if not inside:
            raise Refused(f"{path} is a folder with no export in it: name a file, or survey it.")
        path = inside[0]
    found = TaskList(storable(str(path.resolve())))
    reader = READERS[form or SUFFIXES.get(path.suffix.lower(), "checklist")]
    try:
        if path.stat().st_size > IMPORT_BYTES:
            raise Refused(f"{path} is over {IMPORT_BYTES // MIB} MiB: split it.")
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            reader(found, _text(found, watch(file), encoding))
    except OSError as failure:
        raise Refused(f"Cannot read {path}: {failure.strerror}.") from None
    except UnicodeError as failure:
        raise Refused(f"{path} is not {encoding} ({failure}). Nothing was imported.") from None
    return found


def _text(found: TaskList, lines: Iterable[str], encoding: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if ("\0" in line or not line.isascii()) and (bad := _NOT_TEXT.search(line)):
            name = encoding.removesuffix("-sig").upper()
            fix = "save the file as UTF-8, or name its encoding with --encoding"
            raise found.broken(number, f"column {bad.start() + 1} is not {name} text: {fix}")
        yield line
