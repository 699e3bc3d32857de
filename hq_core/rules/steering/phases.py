"""A stretch of work with a promised checkpoint, and the moments at which steering gets in."""

from datetime import timedelta

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import PHASE_TIME
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.steering import Fate, Phase, PhaseKind
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.tasks.records import record
from hq_core.rules.steering.packets import (
    acknowledge,
    deliver,
    end_quiet,
    packet_in_force,
    packet_text,
    remarks_of,
    seal,
    seal_if_due,
)
from hq_core.rules.steering.quiet_window import Exit, end_window

DEFAULT_PHASE = "work"
DEFAULT_TIME = timedelta(minutes=30)
LIVE = Phase.ended_at.is_(None)


def phase_of(tx: Tx, run: Run) -> Phase | None:
    return tx.scalar(select(Phase).where(Phase.run_id == run.id, LIVE))


def current_phase(tx: Tx, run: Run) -> Phase:
    return phase_of(tx, run) or _begin(tx, run, DEFAULT_PHASE, PhaseKind.BUILD, DEFAULT_TIME)


def begin_work(tx: Tx, run: Run, task: Task) -> str | None:
    """Starts the default phase. Returns the packet in force, heard by a predecessor or not."""
    current_phase(tx, run)
    seal_if_due(tx, task)
    hear(tx, run, task)
    packet = packet_in_force(tx, task.id)
    return packet_text(tx, packet) if packet else None


def announce_phase(
    tx: Tx, run: Run, name: str, kind: PhaseKind, length: timedelta, artifact: str | None = None
) -> Phase:
    if length > PHASE_TIME:
        most = PHASE_TIME // timedelta(minutes=1)
        raise Refused(f"A phase lasts at most {most} minutes: promise an earlier checkpoint.")
    end_phase(tx, run)
    phase = _begin(tx, run, one_line(name, 80), kind, length)
    phase.artifact, phase.awaits_process = artifact, True
    record(tx, tx.get_one(Task, run.task_id), run.actor, "phase", phase.name)
    return phase


def end_phase(tx: Tx, run: Run) -> None:
    if phase := phase_of(tx, run):
        phase.ended_at = tx.now
        tx.flush()


def checkpoint(tx: Tx, run: Run, task: Task) -> None:
    """An early checkpoint leaves the announced phase and its promise standing."""
    acknowledge(tx, task, run.actor)
    end_quiet(tx, task, Exit.CHECKPOINT)
    phase = current_phase(tx, run)
    if phase.name == DEFAULT_PHASE or phase.checkpoint_at <= tx.now:
        end_phase(tx, run)
        current_phase(tx, run)


def command_ended(tx: Tx, run: Run, task: Task, *, failed: bool) -> None:
    phase = current_phase(tx, run)
    if phase.awaits_process and failed:
        end_quiet(tx, task, Exit.FAILURE)
    phase.awaits_process = False


def hear(tx: Tx, run: Run, task: Task) -> str | None:
    return deliver(tx, task, current_phase(tx, run))


def hear_before_submitting(tx: Tx, run: Run, task: Task) -> str | None:
    """Returns the unheard packet, if there is one. A submission stands only if there is none."""
    acknowledge(tx, task, run.actor)
    end_window(tx, task, Exit.CHECKPOINT)
    if gathered := remarks_of(tx, task, Fate.GATHERED):
        seal(tx, task, gathered)
    return hear(tx, run, task)


def _begin(tx: Tx, run: Run, name: str, kind: PhaseKind, length: timedelta) -> Phase:
    phase = Phase(
        task_id=run.task_id,
        run_id=run.id,
        name=name,
        kind=kind,
        awaits_process=False,
        began_at=tx.now,
        checkpoint_at=tx.now + length,
    )
    tx.add(phase)
    tx.flush()
    return phase
