"""Silence is not a stall. After a promised checkpoint, plain code weighs the evidence."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import select, update

from hq_core.base.limits import PHASE_TIME
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.steering import Packet, Phase
from hq_core.model.tasks import Task
from hq_core.model.team import Run, Stop, Vitals
from hq_core.records.chat.questions import open_questions
from hq_core.records.inbox.notices import file_notice
from hq_core.records.team.stop_run import stop_incarnation
from hq_core.rules.steering.packets import end_quiet
from hq_core.rules.steering.phases import LIVE
from hq_core.rules.steering.quiet_window import Exit

IDLE_IS_HUNG = timedelta(minutes=5)
LONG_SILENCE = timedelta(hours=1)


class Finding(StrEnum):
    HUNG = "hung"
    SILENT = "silent"
    ARTIFACT_WAITS = "artifact"


@dataclass(frozen=True)
class Evidence:
    checkpoint_at: datetime
    busy: bool  # a process or a model request is alive
    moved_at: datetime
    artifact_present: bool
    blocker_declared: bool


def judge(evidence: Evidence, now: datetime) -> Finding | None:
    if now < evidence.checkpoint_at:
        return None
    still = now - evidence.moved_at
    if still >= (PHASE_TIME if evidence.busy else IDLE_IS_HUNG):
        return Finding.HUNG
    if evidence.blocker_declared or still < IDLE_IS_HUNG:
        return None
    if evidence.artifact_present:
        return Finding.ARTIFACT_WAITS
    return Finding.SILENT if still >= LONG_SILENCE else None


def note_vitals(tx: Tx, run_id: int, *, busy: bool, moved: bool, artifact_present: bool) -> None:
    vitals = tx.get(Vitals, run_id) or Vitals(run_id=run_id, moved_at=tx.now)
    vitals.busy, vitals.artifact_present = busy, artifact_present
    if moved:
        vitals.moved_at = tx.now
    tx.add(vitals)


def govern(tx: Tx, _: Settings) -> None:
    overdue = select(Phase, Run).join(Run, Run.id == Phase.run_id)
    for phase, run in tx.execute(overdue.where(LIVE, Phase.checkpoint_at <= tx.now)).all():
        task = tx.get_one(Task, phase.task_id)
        # The governor stands aside while control is changing hands.
        if task.controller == run.name and not task.next_controller:
            _inspect(tx, task, run, phase)


def end_due_windows(tx: Tx, _: Settings) -> None:
    due = select(Packet.task_id).where(Packet.quiet_until <= tx.now)
    for task in tx.scalars(select(Task).where(Task.id.in_(due))).all():
        end_quiet(tx, task, Exit.DEADLINE)


def discount_downtime(tx: Tx, since: datetime) -> None:
    gap = tx.now - since
    tx.execute(update(Phase).where(LIVE).values(checkpoint_at=Phase.checkpoint_at + gap))
    live = Vitals.run_id.in_(select(Phase.run_id).where(LIVE)) & (Vitals.moved_at <= since)
    tx.execute(update(Vitals).where(live).values(moved_at=Vitals.moved_at + gap))


def _inspect(tx: Tx, task: Task, run: Run, phase: Phase) -> None:
    vitals = tx.get(Vitals, run.id)
    if vitals is None:
        return
    declared = bool(task.unmet or open_questions(tx, task))
    evidence = Evidence(
        phase.checkpoint_at, vitals.busy, vitals.moved_at, vitals.artifact_present, declared
    )
    finding = judge(evidence, tx.now)
    if finding is None or [phase.id, finding] in vitals.reported:
        return
    vitals.reported = [*vitals.reported, [phase.id, finding]]
    minutes = (tx.now - vitals.moved_at) // timedelta(minutes=1)
    file_notice(tx, task, "governor", finding=finding, run=run, phase=phase, minutes=minutes)
    if finding is Finding.HUNG:
        stop_incarnation(tx, task, Stop.AS_HUNG, f"it hung for {minutes} minutes")
