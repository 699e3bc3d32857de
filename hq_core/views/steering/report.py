"""How much the producer interferes, counted from history. Refused attempts count too."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from sqlalchemy import ColumnElement, exists, func, select, true

from hq_core.base.storage.database import Tx
from hq_core.model.steering import Fate, Packet, Phase, Remark
from hq_core.model.tasks import Event, State, Task, task_name
from hq_core.model.team import PRODUCER, Activity, EventKind, Run
from hq_core.records.chat.language import phrase
from hq_core.rules.steering.takeover import FIRST_STEP

AMENDED_WITHIN = timedelta(minutes=1)
WRITING_TOOLS = ("Bash", "Edit", "Write")


@dataclass(frozen=True)
class Report:
    days: int
    phases: int
    messages: int
    messages_per_phase: float
    most_messages_in_a_phase: int
    worst_phase: str  # its task and name, or empty if no phase got a message
    with_new_fact_percent: int
    refused: int
    merged: int
    packets: int
    amended_within_a_minute: int
    commands_by_others: int
    phases_with_several_controllers: int
    working_minutes: int
    median_uninterrupted_minutes: int
    longest_uninterrupted_minutes: int


def steering_report(tx: Tx, days: int, goal_id: int | None = None) -> Report:
    since = tx.now - timedelta(days=days)

    def in_goal(task_id: ColumnElement[int]) -> ColumnElement[bool]:
        return task_id.in_(select(Task.id).filter_by(goal_id=goal_id)) if goal_id else true()

    remarks = tx.execute(
        select(Remark.fate, Remark.is_new_fact, Remark.phase_id).where(
            Remark.at >= since, in_goal(Remark.task_id.expression)
        )
    ).all()
    packets = tx.scalars(
        select(Packet).where(Packet.sealed_at >= since, in_goal(Packet.task_id.expression))
    ).all()
    phases = tx.execute(
        select(Phase, _contested(tx.now)).where(
            Phase.began_at >= since, in_goal(Phase.task_id.expression)
        )
    ).all()
    cuts = defaultdict(list)
    for packet in packets:
        if packet.delivered_at:
            cuts[packet.phase_id].append(packet.delivered_at)
    stretches = [
        (end - start) / timedelta(minutes=1)
        for phase, _ in phases
        for start, end in pairwise(
            [phase.began_at, *sorted(cuts[phase.id]), phase.ended_at or tx.now]
        )
    ]
    by_phase = Counter(each.phase_id for each in remarks if each.phase_id)
    worst = tx.get_one(Phase, by_phase.most_common(1)[0][0]) if by_phase else None
    return Report(
        days=days,
        phases=len(phases),
        messages=len(remarks),
        messages_per_phase=round(len(remarks) / max(1, len(phases)), 2),
        most_messages_in_a_phase=max(by_phase.values(), default=0),
        worst_phase=f"{task_name(worst.task_id)} {worst.name}" if worst else "",
        with_new_fact_percent=round(
            100 * sum(r.is_new_fact for r in remarks) / max(1, len(remarks))
        ),
        refused=sum(each.fate is Fate.REFUSED for each in remarks),
        merged=sum(each.fate is Fate.MERGED for each in remarks),
        packets=len(packets),
        amended_within_a_minute=sum(
            p.replaced_at is not None and p.replaced_at - p.sealed_at <= AMENDED_WITHIN
            for p in packets
        ),
        commands_by_others=_commands_tried_by_tacts(tx, since, goal_id),
        phases_with_several_controllers=sum(contested for _, contested in phases),
        working_minutes=round(sum(stretches)),
        median_uninterrupted_minutes=round(median(stretches or [0])),
        longest_uninterrupted_minutes=round(max(stretches, default=0)),
    )


def report_text(tx: Tx, report: Report) -> str:
    values = vars(report) | {"messages_per_phase": f"{report.messages_per_phase:g}"}
    return phrase(tx, "steering-report", **values)


def _contested(now: datetime) -> ColumnElement[bool]:
    """Whether someone else took, or asked for, control while the phase was open."""
    new_controller = (Event.state == State.WORKING) & (Event.at > Phase.began_at)
    new_controller &= Event.at < func.coalesce(Phase.ended_at, now)
    asked = (Event.what == FIRST_STEP) & Event.at.between(
        Phase.began_at, func.coalesce(Phase.ended_at, now)
    )
    return exists().where(Event.task_id == Phase.task_id, new_controller | asked)


def _commands_tried_by_tacts(tx: Tx, since: datetime, goal_id: int | None) -> int:
    """Counts tacts' calls of writing tools. A tact has none, so each call was refused."""
    tacts = select(Run.id).where(Run.role == PRODUCER, Run.hired_at >= since)
    tried = select(func.count()).where(
        Activity.run_id.in_(tacts.filter_by(goal_id=goal_id) if goal_id else tacts),
        Activity.kind == EventKind.CALL,
        Activity.tool.in_(WRITING_TOOLS),
    )
    return tx.scalar(tried) or 0
