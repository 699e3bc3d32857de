"""The notes and documents, as the owner reads them."""

from collections.abc import Sequence

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal, Note
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.records.goals.documents import all_documents
from hq_core.rules.goals.memory import notes_of


def memory_lines(tx: Tx, goal: Goal) -> list[str]:
    own = notes_of(tx, goal.id)
    lines = [phrase(tx, "memory-heading", goal=goal.name, count=len(own)), *_numbered(own)]
    if shared := notes_of(tx, None):
        lines += ["", phrase(tx, "memory-shared"), *_numbered(shared)]
    for surface in all_surfaces(tx):
        if notes := notes_of(tx, None, surface.id):
            lines += ["", phrase(tx, "memory-on-surface", surface=surface.name), *_numbered(notes)]
    return lines


def document_lines(tx: Tx) -> list[str]:
    return [" · ".join(filter(None, (each.file_name, each.about))) for each in all_documents(tx)]


def _numbered(notes: Sequence[Note]) -> list[str]:
    return [f"{note.id}. {note.text}" for note in notes]
