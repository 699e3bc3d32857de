"""A working role is told that its specification, or else the owner's words, changed."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import Actor
from hq_core.model.steering import Fate, Level, Packet, Remark
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.team.runs import LIVE
from hq_core.rules.steering.packets import seal_if_due
from hq_core.rules.steering.remarks import draft_remark, put_remark


def announce_revision(
    tx: Tx, task: Task, producer: Actor, parts: Sequence[str], level: Level
) -> None:
    """It is always a new fact, even when a change is taken back."""
    fact = f"Revised: {', '.join(parts)}." if parts else "The owner has said more."
    remark = draft_remark(tx, task, level, fact, "Follow the task as it now stands.")
    newest = select(Remark.id).filter_by(task_id=task.id).order_by(Remark.id.desc())
    remark.fact_key = f"revision after {tx.scalar(newest.limit(1)) or 0}"
    remark.is_new_fact, remark.revised, remark.fate = True, list(parts), Fate.GATHERED
    tact = select(Run.id).where(Run.goal_id == task.goal_id, Run.task_id.is_(None), LIVE)
    remark.tact_id = tx.scalar(tact)
    put_remark(tx, task, producer, remark)
    if remark.tact_id is None:
        seal_if_due(tx, task)


def last_revision(tx: Tx, task: Task) -> Remark | None:
    revisions = select(Remark).where(Remark.task_id == task.id, Remark.revised.is_not(None))
    return tx.scalar(revisions.order_by(Remark.id.desc()).limit(1))


def is_heard(tx: Tx, remark: Remark) -> bool:
    return bool(remark.packet_id and tx.get_one(Packet, remark.packet_id).delivered_at)
