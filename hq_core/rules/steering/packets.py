"""Remarks become one numbered packet, which is sealed, delivered and then acknowledged."""

from collections.abc import Sequence

from sqlalchemy import bindparam, case, func, select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ, Actor
from hq_core.model.steering import Fate, Level, Packet, Phase, Remark
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.tasks.records import record
from hq_core.records.team.runs import RUN_NEWS, incarnation_of
from hq_core.rules.steering.quiet_window import Exit, end_window, open_window, quiet_until

IN_FORCE = Packet.acknowledged_at.is_(None) & Packet.replaced_at.is_(None)
_IN_FORCE_ON = select(Packet).where(Packet.task_id == bindparam("task"), IN_FORCE)


def packet_in_force(tx: Tx, task_id: int) -> Packet | None:
    return tx.scalar(_IN_FORCE_ON, {"task": task_id})


def unheard_packet(tx: Tx, task_id: int) -> Packet | None:
    packet = packet_in_force(tx, task_id)
    return packet if packet and packet.delivered_at is None else None


def remarks_of(tx: Tx, task: Task, fate: Fate) -> Sequence[Remark]:
    found = select(Remark).filter_by(task_id=task.id, fate=fate)
    return tx.scalars(found.order_by(Remark.id)).all()


def standing_remarks(tx: Tx, task: Task) -> Sequence[Remark]:
    """Notes, and the steps that an earlier run has taken in: a successor must keep to those too."""
    taken_in = select(Packet.id).where(
        Packet.task_id == task.id, Packet.acknowledged_at.is_not(None)
    )
    # A revision stands in the specification itself, and a later one may have undone it.
    steered = Remark.packet_id.in_(taken_in) & Remark.revised.is_(None)
    found = select(Remark).where(Remark.task_id == task.id, (Remark.fate == Fate.NOTED) | steered)
    return tx.scalars(found.where(Remark.fate != Fate.WITHDRAWN).order_by(Remark.id)).all()


def steps_of(tx: Tx, packet: Packet) -> Sequence[Remark]:
    """The packet's steps, with those that stop harm first, and of those the latest."""
    steps = select(Remark).filter_by(task_id=packet.task_id, packet_id=packet.id, fate=Fate.SEALED)
    place = case((Remark.level == Level.RED, -Remark.id), else_=Remark.id)
    return tx.scalars(steps.order_by(place)).all()


def packet_text(tx: Tx, packet: Packet) -> str:
    """All its revisions make one step, which holds each changed part once, as it now stands."""
    task, remarks = tx.get_one(Task, packet.task_id), steps_of(tx, packet)
    revisions = [each for each in remarks if each.revised is not None]
    changed = {part: getattr(task, part) for each in revisions for part in each.revised or ()}
    steps = [each for each in remarks if each not in revisions[1:]]
    revision = render("revision.md", changed=changed)
    return render("packet.md", packet=packet, steps=steps, revision=revision)


def seal(tx: Tx, task: Task, remarks: Sequence[Remark]) -> Packet:
    """Makes a new packet, which replaces the one in force and takes over its steps."""
    reds = [remark for remark in remarks if remark.level is Level.RED]
    old = packet_in_force(tx, task.id)
    inherited = steps_of(tx, old) if old else []
    unheard_red = old is not None and old.level is Level.RED and old.delivered_at is None
    if old:
        old.replaced_at = tx.now
    last = tx.scalar(select(func.max(Packet.number)).where(Packet.task_id == task.id))
    packet = Packet(
        task_id=task.id,
        number=(last or 0) + 1,
        level=Level.RED if reds or unheard_red else Level.AMBER,
        reason=one_line((reds or remarks)[0].fact),
        replaces=[*old.replaces, old.name] if old else [],
        sealed_at=tx.now,
    )
    tx.add(packet)
    tx.flush()
    for remark in (*inherited, *remarks):
        remark.fate, remark.packet_id = Fate.SEALED, packet.id
    record(tx, task, HQ, "packet sealed", f"{packet.name}, {packet.level}")
    if packet.level is Level.RED and (run := incarnation_of(tx, task)):
        tx.notify(RUN_NEWS, str(run.id))
    return packet


def seal_if_due(tx: Tx, task: Task) -> None:
    """Remarks wait for the end of their tact, and for the end of the quiet window."""
    gathered = remarks_of(tx, task, Fate.GATHERED)
    whole = [
        each for each in gathered if not each.tact_id or tx.get_one(Run, each.tact_id).ended_at
    ]
    if whole and quiet_until(tx, task) is None:
        seal(tx, task, whole)


def seal_remarks_of(tx: Tx, tact: Run) -> None:
    steered = select(Remark.task_id).filter_by(tact_id=tact.id, fate=Fate.GATHERED)
    for task in tx.scalars(select(Task).where(Task.id.in_(steered))).all():
        seal_if_due(tx, task)


def deliver(tx: Tx, task: Task, phase: Phase) -> str | None:
    """The text of the packet that the incarnation has not heard. It opens a quiet window."""
    packet = unheard_packet(tx, task.id)
    if packet is None:
        return None
    packet.delivered_at, packet.phase_id = tx.now, phase.id
    open_window(tx, task, packet, phase)
    record(tx, task, HQ, "packet delivered", f"{packet.name} to {task.controller}")
    return packet_text(tx, packet)


def acknowledge(tx: Tx, task: Task, by: Actor) -> None:
    packet = packet_in_force(tx, task.id)
    if packet and packet.delivered_at:
        packet.acknowledged_at = tx.now
        record(tx, task, by, "packet acknowledged", packet.name)


def end_quiet(tx: Tx, task: Task, by: Exit) -> None:
    end_window(tx, task, by)
    seal_if_due(tx, task)
