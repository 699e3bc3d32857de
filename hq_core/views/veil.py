"""A tact that is not confined is shown that an event's work exists, and none of its text."""

import re
from collections.abc import Sequence

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.sources.lookup import source_of

# A line of the board starts with its task, after the goal's name if there are several goals.
_TASK_FIRST = re.compile(r"(?:[^\s:]+: )?T([0-9]{1,18})(?= )")


def veil(tx: Tx, tact: Run, task_id: int | None) -> str | None:
    """What this tact is shown in place of the task's text, if it may not see that."""
    task = tx.get(Task, task_id) if task_id and tact.confined_to is None else None
    source = task and source_of(tx, task)
    return render("sources/veil.md", source=source) if source else None


def veiled_lines(tx: Tx, tact: Run, lines: Sequence[str]) -> list[str]:
    def veiled(line: str) -> str:
        start = _TASK_FIRST.match(line)
        if start and (shown := veil(tx, tact, int(start[1]))):
            return f"{start[0]} ({tx.get_one(Task, int(start[1])).state}) {shown}"
        return line

    return [veiled(line) for line in lines]
