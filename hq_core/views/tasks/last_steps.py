"""What a working role did last, in a few lines. It is read from the archive, not from the role."""

import json
from contextlib import suppress

from sqlalchemy import select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.model.team import Activity, EventKind
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.team.runs import incarnation_of

STEPS = 3
STEP_CHARACTERS = 80
# The first of these arguments that a call has says what it is about.
SUBJECTS = ("command", "file_path", "pattern", "query", "url", "name", "text", "summary")


def last_steps(tx: Tx, task: Task) -> list[str]:
    if (run := incarnation_of(tx, task)) is None:
        return []
    calls = select(Activity).filter_by(run_id=run.id, kind=EventKind.CALL)
    newest = tx.scalars(calls.order_by(Activity.id.desc()).limit(STEPS)).all()
    return [f"{owner_time(tx, call.at):%H:%M} {_in_brief(call.text)}" for call in newest[::-1]]


def _in_brief(call: str) -> str:
    tool, _, written = call.partition(" ")
    subject = ""
    with suppress(ValueError, TypeError, RecursionError):  # a model may send broken arguments
        arguments = json.loads(written)
        subject = next((str(arguments[key]) for key in SUBJECTS if key in arguments), "")
    subject = subject.removeprefix("/workspace/")
    return one_line(f"{tool}: {subject}" if subject else tool, STEP_CHARACTERS)
