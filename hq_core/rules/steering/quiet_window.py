"""After a packet is heard, AMBER remarks gather until the window ends."""

from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.steering import Packet, Phase, PhaseKind, QuietLengths
from hq_core.model.tasks import Task
from hq_core.records.tasks.records import record

MINUTES = {PhaseKind.DIAGNOSTIC: 10, PhaseKind.BUILD: 30}


class Exit(StrEnum):
    CHECKPOINT = "a checkpoint"
    DEADLINE = "its deadline"
    RED = "a new RED fact"
    FAILURE = "the failure of the phase's process"


def window_end(now: datetime, minutes: int, promised_checkpoint: datetime) -> datetime:
    return max(now + timedelta(minutes=minutes), promised_checkpoint)


def quiet_minutes(tx: Tx, goal_id: int, kind: PhaseKind) -> int:
    own = tx.get(QuietLengths, (goal_id, kind))
    return own.minutes if own else MINUTES[kind]


def set_quiet_minutes(tx: Tx, goal_id: int, kind: PhaseKind, minutes: int) -> None:
    tx.merge(QuietLengths(goal_id=goal_id, kind=kind, minutes=minutes))


def open_window(tx: Tx, task: Task, packet: Packet, phase: Phase) -> None:
    minutes = quiet_minutes(tx, task.goal_id, phase.kind)
    packet.quiet_until = window_end(tx.now, minutes, phase.checkpoint_at)


def quiet_until(tx: Tx, task: Task) -> datetime | None:
    packet = _opener(tx, task)
    return packet.quiet_until if packet else None


def end_window(tx: Tx, task: Task, by: Exit) -> None:
    if packet := _opener(tx, task):
        packet.quiet_until = None
        record(tx, task, HQ, "quiet window ended", f"by {by}")


def _opener(tx: Tx, task: Task) -> Packet | None:
    return tx.scalar(
        select(Packet).filter_by(task_id=task.id).where(Packet.quiet_until.is_not(None))
    )
