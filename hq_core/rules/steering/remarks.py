"""The producer's one way to reach a working incarnation."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import Actor
from hq_core.model.steering import Fate, Level, Remark
from hq_core.model.tasks import CLOSED, Task
from hq_core.model.team import Run
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.inbox.handed_words import owners_items
from hq_core.records.tasks.records import record
from hq_core.records.team.runs import incarnation_of
from hq_core.rules.steering.packets import packet_in_force, remarks_of, seal, steps_of
from hq_core.rules.steering.phases import phase_of
from hq_core.rules.steering.quiet_window import Exit, end_window, quiet_until


@dataclass(frozen=True)
class SteerResult:
    """A refusal is a result and not an error, so that the attempt stays on record."""

    remark: Remark
    why: str = ""
    until: datetime | None = None


def fact_key(fact: str) -> str:
    """A key that ignores a fact's spacing, case and punctuation. It is empty for no fact."""
    words = " ".join(re.findall(r"\w+", fact.casefold()))
    return words and hashlib.sha256(words.encode(errors="replace")).hexdigest()


def steer(tx: Tx, task: Task, tact: Run, level: Level, fact: str, instruction: str) -> SteerResult:
    remark = draft_remark(tx, task, level, fact, instruction)
    remark.tact_id = tact.id
    remark.fate, why = _decide_fate(tx, task, remark)
    put_remark(tx, task, tact.actor, remark)
    return SteerResult(remark, why, quiet_until(tx, task))


def withdraw_remark(tx: Tx, task: Task, producer: Actor, number: int) -> None:
    """Withdraws a remark that has not been heard. A heard one can only be undone by another."""
    remark = tx.get(Remark, number)
    packet = packet_in_force(tx, task.id)
    unheard = list(remarks_of(tx, task, Fate.GATHERED)) + list(remarks_of(tx, task, Fate.NOTED))
    steps = steps_of(tx, packet) if packet and packet.delivered_at is None else []
    if remark is None or remark not in (*unheard, *steps):
        raise Refused(f"Remark {number} on {task.name} is not waiting: steer again to undo it.")
    if remark.revised is not None:
        raise Refused(f"Remark {number} is a revision: specify {task.name} again to undo it.")
    remark.fate = Fate.WITHDRAWN
    if packet and list(steps) == [remark]:
        packet.replaced_at = tx.now
    record(tx, task, producer, "withdrew a remark", remark.fact)


def draft_remark(tx: Tx, task: Task, level: Level, fact: str, instruction: str) -> Remark:
    run, key = incarnation_of(tx, task), fact_key(fact)
    phase = phase_of(tx, run) if run else None
    known = tx.scalar(select(Remark.id).filter_by(task_id=task.id, fact_key=key).limit(1))
    return Remark(
        task_id=task.id,
        phase_id=phase.id if phase else None,
        level=level,
        fact=fact,
        fact_key=key,
        is_new_fact=bool(key) and not known,
        instruction=instruction,
        at=tx.now,
    )


def _decide_fate(tx: Tx, task: Task, remark: Remark) -> tuple[Fate, str]:
    if task.state in CLOSED:
        return Fate.REFUSED, "closed"
    if remark.level is Level.NOTE:
        return Fate.NOTED, ""
    if incarnation_of(tx, task) is None:
        return Fate.NOTED, "nobody"
    if remark.level is Level.RED:
        interrupted = select(Remark.id).filter_by(
            task_id=task.id, fact_key=remark.fact_key, level=Level.RED
        )
        if not remark.fact_key:
            return Fate.REFUSED, "no fact"
        if tx.scalar(interrupted.where(Remark.packet_id.is_not(None)).limit(1)):
            return Fate.REFUSED, "same fact"
        return Fate.GATHERED, ""
    packet = packet_in_force(tx, task.id)
    standing = (*remarks_of(tx, task, Fate.GATHERED), *(steps_of(tx, packet) if packet else ()))
    said = (remark.fact_key, fact_key(remark.instruction))
    if any((each.fact_key, fact_key(each.instruction)) == said for each in standing):
        return Fate.MERGED, ""
    return Fate.GATHERED, ""


def put_remark(tx: Tx, task: Task, producer: Actor, remark: Remark) -> None:
    tx.add(remark)
    tx.flush()
    if remark.level is Level.RED and remark.fate is Fate.GATHERED:
        _tell_owner(tx, task, remark)
        end_window(tx, task, Exit.RED)
        seal(tx, task, remarks_of(tx, task, Fate.GATHERED))
    record(tx, task, producer, f"{remark.level} remark {remark.fate}", remark.fact)


def _tell_owner(tx: Tx, task: Task, red: Remark) -> None:
    """Says that the owner's words have stopped the work, once for each tact that does so."""
    if not (red.tact_id and incarnation_of(tx, task)):
        return
    earlier = select(Remark.id).filter_by(task_id=task.id, tact_id=red.tact_id, level=Level.RED)
    is_first = tx.scalar(earlier.where(Remark.packet_id.is_not(None)).limit(1)) is None
    if is_first and owners_items(tx, tx.get_one(Run, red.tact_id)):
        say(tx, phrase(tx, "interrupted", task=task.name), task, loud=False)
