"""Notes: a goal's own, those that all goals and roles share, and those on a surface.

Agents read every note of a kind at once, so each kind is small.
"""

from collections.abc import Sequence

from sqlalchemy import delete, select

from hq_core.base.errors import Refused
from hq_core.base.limits import MEMORY_CHARACTERS, MEMORY_NOTE_CHARACTERS, NOTES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.delivery import Surface
from hq_core.model.goals import Note
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say


def notes_of(tx: Tx, goal_id: int | None, surface_id: int | None = None) -> Sequence[Note]:
    """With no goal and no surface, the shared notes."""
    kept = select(Note).filter_by(goal_id=goal_id, surface_id=surface_id, task_id=None)
    return tx.scalars(kept.order_by(Note.id)).all()


def remember(
    tx: Tx,
    goal_id: int,
    actor: Actor,
    text: str,
    number: int | None = None,
    *,
    shared: bool = False,
    surface: Surface | None = None,
) -> Note:
    """Adds a note, or replaces the one with `number`, which keeps it if a role offered it.

    A full memory refuses, and never drops a note.
    """
    line = _checked(tx, text)
    if number is None:
        note = Note(goal_id=None if surface else goal_id, surface_id=surface and surface.id)
    else:
        note = _own_note(tx, goal_id, actor, number)
    home = None if shared else note.goal_id
    others = [each for each in notes_of(tx, home, note.surface_id) if each is not note]
    if number is None and (same := [each for each in others if each.text == line]):
        return same[0]
    if len(others) >= NOTES or len(line) + sum(len(n.text) for n in others) > MEMORY_CHARACTERS:
        raise Refused(phrase(tx, "memory-full", notes=NOTES, characters=MEMORY_CHARACTERS))
    note.goal_id, note.task_id = home, None
    note.text, note.author, note.at = line, actor.name, tx.now
    tx.add(note)
    tx.flush()
    _show_owner(tx, goal_id, actor, "memory-noted" if home else "memory-noted-for-roles", note)
    return note


def forget(tx: Tx, goal_id: int, actor: Actor, number: int) -> None:
    note = _own_note(tx, goal_id, actor, number)
    if note.task_id is None:
        _show_owner(tx, goal_id, actor, "memory-forgot", note)
    tx.delete(note)


def offer_note(tx: Tx, task: Task, actor: Actor, text: str) -> None:
    """A role's one note on its task's surface. No role reads it unless the producer keeps it."""
    if task.surface_id is None:
        raise Refused("This task has no repository to leave a note on: use your summary.")
    line = _checked(tx, text)
    is_dropped = select(Task.id).where(Task.id == Note.task_id, Task.state.in_(CLOSED)).exists()
    tx.execute(delete(Note).where((Note.task_id == task.id) | is_dropped))
    tx.add(
        Note(surface_id=task.surface_id, task_id=task.id, text=line, author=actor.name, at=tx.now)
    )


def offered_note(tx: Tx, task: Task) -> Note | None:
    offered = select(Note).filter_by(task_id=task.id)
    return tx.scalar(offered) if task.state in (State.REVIEW, State.ACCEPTED) else None


def _checked(tx: Tx, text: str) -> str:
    line = one_line(text, MEMORY_NOTE_CHARACTERS + 1)
    if not 0 < len(line) <= MEMORY_NOTE_CHARACTERS:
        raise Refused(phrase(tx, "memory-length", most=MEMORY_NOTE_CHARACTERS))
    return line


def _own_note(tx: Tx, goal_id: int, actor: Actor, number: int) -> Note:
    note = tx.get(Note, number) if 0 < number < 2**63 else None
    offered_in = note and note.task_id and tx.get_one(Task, note.task_id).goal_id
    if note is None or (offered_in or note.goal_id) not in (None, goal_id):
        raise Refused(phrase(tx, "memory-unknown", number=str(number)))
    if note.author == OWNER.name and actor != OWNER:
        raise Refused(f"The owner wrote note {number}: only they change it, with /memory.")
    return note


def _show_owner(tx: Tx, goal_id: int, actor: Actor, key: str, note: Note) -> None:
    """A note outlives its tact, so none is made or lost behind the owner's back."""
    if actor != OWNER:
        line = phrase(tx, key, number=str(note.id), text=note.text)
        say(tx, line, goal_id=goal_id, loud=False)
