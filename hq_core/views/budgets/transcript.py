"""A run's archive, in a form for people."""

import json
import textwrap
from collections.abc import Sequence
from datetime import tzinfo

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.team import Activity, EventKind

PAGE = 500
RESULT_LINES = 12
RESULT_CHARACTERS = 2_000


def lines_after(tx: Tx, run_id: int, last_id: int) -> Sequence[Activity]:
    later = select(Activity).where(Activity.run_id == run_id, Activity.id > last_id)
    return tx.scalars(later.order_by(Activity.id).limit(PAGE)).all()


def readable(line: Activity, zone: tzinfo, *, whole: bool) -> str:
    """Text is indented, so that what an agent printed cannot pass for a line of the archive."""
    heading, text = f"{line.at.astimezone(zone):%H:%M:%S} {line.kind}", line.text.strip("\n")
    if line.kind is EventKind.RESULT:
        heading += f" {''.join(line.tool.split())}".rstrip() + (" (failed)" if line.failed else "")
    if line.kind is EventKind.CALL:
        tool, _, arguments = text.partition(" ")
        heading, text = f"{heading} {''.join(tool.split())}", _arguments(arguments)
    elif line.kind is EventKind.RESULT and not whole:
        shown = "\n".join(text[:RESULT_CHARACTERS].split("\n")[:RESULT_LINES])
        if more := len(text) - len(shown):
            text = f"{shown}\n… {more:,} more characters, which --full shows"
    return f"{heading}\n{textwrap.indent(text, '    ')}".rstrip()


def _arguments(encoded: str) -> str:
    try:
        return "\n".join(f"{name}: {value}" for name, value in json.loads(encoded).items())
    except (ValueError, AttributeError):
        return encoded
