"""What a producer keeps between tacts. Every tact reads all of it, so it is small."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import MEMORY_CHARACTERS, MEMORY_NOTE_CHARACTERS, NOTES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.goals import Note
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say


def notes_of(tx: Tx, goal_id: int) -> Sequence[Note]:
    return tx.scalars(select(Note).filter_by(goal_id=goal_id).order_by(Note.id)).all()


def remember(tx: Tx, goal_id: int, actor: Actor, text: str, number: int | None = None) -> Note:
    """Adds a note, or replaces the one with `number`.

    A full memory refuses, and never drops a note.
    """
    line = one_line(text, MEMORY_NOTE_CHARACTERS + 1)
    if not 0 < len(line) <= MEMORY_NOTE_CHARACTERS:
        raise Refused(phrase(tx, "memory-length", most=MEMORY_NOTE_CHARACTERS))
    note = Note(goal_id=goal_id) if number is None else _own_note(tx, goal_id, actor, number)
    others = [each for each in notes_of(tx, goal_id) if each is not note]
    if number is None and (same := [each for each in others if each.text == line]):
        return same[0]
    if len(others) >= NOTES or len(line) + sum(len(n.text) for n in others) > MEMORY_CHARACTERS:
        raise Refused(phrase(tx, "memory-full", notes=NOTES, characters=MEMORY_CHARACTERS))
    note.text, note.author, note.at = line, actor.name, tx.now
    tx.add(note)
    tx.flush()
    _show_owner(tx, actor, "memory-noted", note)
    return note


def forget(tx: Tx, goal_id: int, actor: Actor, number: int) -> None:
    note = _own_note(tx, goal_id, actor, number)
    _show_owner(tx, actor, "memory-forgot", note)
    tx.delete(note)


def _own_note(tx: Tx, goal_id: int, actor: Actor, number: int) -> Note:
    note = next((each for each in notes_of(tx, goal_id) if each.id == number), None)
    if note is None:
        raise Refused(phrase(tx, "memory-unknown", number=str(number)))
    if note.author == OWNER.name and actor != OWNER:
        raise Refused(f"The owner wrote note {number}: only they change it, with /memory.")
    return note


def _show_owner(tx: Tx, actor: Actor, key: str, note: Note) -> None:
    """A note outlives its tact, so none is made or lost behind the owner's back."""
    if actor != OWNER:
        line = phrase(tx, key, number=str(note.id), text=note.text)
        say(tx, line, goal_id=note.goal_id, loud=False)
