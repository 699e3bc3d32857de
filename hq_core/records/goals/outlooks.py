"""Telling an outlook's item, and its tact, from the others."""

from sqlalchemy import exists, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Outlook
from hq_core.model.tasks import Origin, Task
from hq_core.model.team import Run, Seen

# What an outlook may call beside the tools that only read.
ALLOWED = ("answer", "ask_owner", "propose", "show_task")


def is_outlook(tx: Tx, task: Task) -> bool:
    is_asked = exists().where(Outlook.item_id == task.id)
    return task.origin is Origin.HQ and bool(tx.scalar(select(is_asked)))


def looks_ahead(tx: Tx, run: Run) -> bool:
    """Such a tact has no other item, and can only read, ask and propose."""
    in_hand = exists().where(Seen.run_id == run.id, Seen.owed, Seen.task_id == Outlook.item_id)
    return run.task_id is None and bool(tx.scalar(select(in_hand)))


def refuse_in_outlook(tx: Tx, run: Run, tool: str) -> None:
    """It is still offered every tool, so that all tacts start with the same bytes."""
    if tool not in ALLOWED and looks_ahead(tx, run):
        raise Refused("Nobody asked for this, so it waits for the owner's tap: use `propose`.")
