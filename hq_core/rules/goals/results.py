"""What a finished request has to show to the goal that asked."""

from dataclasses import dataclass

from sqlalchemy import select

from hq_core.base.limits import REPLY_CHARACTERS
from hq_core.base.plain_text import clipped
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.delivery import Surface
from hq_core.model.tasks import CommentKind, Event, State, Task
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.graph import children_of
from hq_core.records.tasks.records import comments_of
from hq_core.records.tasks.transitions import Move


@dataclass(frozen=True)
class Result:
    text: str
    is_private: bool  # it tells of work on a surface


def last_move(tx: Tx, task: Task) -> Event:
    """An imported task may have no history, and then has a blank one."""
    moves = select(Event).where(Event.task_id == task.id, Event.state.is_not(None))
    return tx.scalar(moves.order_by(Event.id.desc()).limit(1)) or Event(what="", detail="")


def result_of(tx: Tx, item: Task) -> Result:
    parts = [item]
    for part in parts:
        parts += [child for child in children_of(tx, part) if child.state is State.DONE]
    work = [
        (
            part,
            submission,
            tx.get(Surface, part.surface_id) if part.surface_id else None,
            {name: _readable(load_blob(tx, blob)) for name, blob in submission.files.items()},
        )
        for part in parts
        if (submission := submission_of(tx, part))
    ]
    # Work replies with its result. Its other answers went to its role, or came from the owner.
    is_answered = last_move(tx, item).what == Move.ANSWER.value.what
    answers = [each.text for each in comments_of(tx, item) if each.kind is CommentKind.ANSWER]
    text = render("goals/result.md", verdict=answers[-1] if is_answered else "", work=work)
    return Result(clipped(text, REPLY_CHARACTERS), any(part.surface_id for part in parts))


def _readable(content: bytes) -> str:
    start = content[: 4 * REPLY_CHARACTERS]
    return "(binary)" if b"\0" in start else start.decode(errors="replace")
