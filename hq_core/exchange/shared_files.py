"""The notes and documents that all goals share, as files of an export, and back."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from hq_core.base.errors import Refused
from hq_core.base.limits import DOCUMENT_BYTES
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.exchange.files import read_json
from hq_core.exchange.records import Note
from hq_core.exchange.report import Report
from hq_core.model.actors import OWNER
from hq_core.model.documents import Document
from hq_core.model.goals import Goal
from hq_core.records.delivery.surfaces import all_surfaces, find_surface
from hq_core.records.goals.documents import Content, all_documents, checked_name, keep_document
from hq_core.rules.goals.memory import notes_of, remember

SHARED_FILE, DOCUMENTS = "shared.json", "documents"


class Shared(BaseModel):
    notes: list[str]
    surface_notes: dict[str, list[str]]
    documents: dict[str, str]  # what each is about, by its file's name


def shared_files(tx: Tx) -> Iterator[tuple[list[str], list[bytes]]]:
    documents = all_documents(tx)
    shared = Shared(
        notes=[note.text for note in notes_of(tx, None)],
        surface_notes={
            surface.name: [note.text for note in notes]
            for surface in all_surfaces(tx)
            if (notes := notes_of(tx, None, surface.id))
        },
        documents={each.file_name: each.about for each in documents},
    )
    yield [SHARED_FILE], [shared.model_dump_json(indent=2).encode(), b"\n"]
    for each in documents:
        yield [DOCUMENTS, each.file_name], [load_blob(tx, each.blob)]


def bring_shared(tx: Tx, folder: Path, goal: Goal, report: Report) -> None:
    """Nothing that is here is replaced. What is new is named, as every goal will read it."""
    if not (folder / SHARED_FILE).exists():
        return
    shared = read_json(folder / SHARED_FILE, Shared)
    for name, texts in [("", shared.notes), *shared.surface_notes.items()]:
        for text in texts:
            with report.leaving_out_refused(tx, f"the note {text!r}"):
                surface = find_surface(tx, name) if name else None
                here = notes_of(tx, None, surface.id if surface else None)
                if text not in (note.text for note in here):
                    remember(tx, goal.id, OWNER, text, shared=True, surface=surface)
                    report.notes.append(Note("a note that all goals share", name or "all", text))
    for file_name, about in shared.documents.items():
        with report.leaving_out_refused(tx, f"{DOCUMENTS}/{file_name}"):
            content = _read_document(folder, file_name)
            name = checked_name(tx, file_name.partition(".")[0], content)
            if (kept := tx.get(Document, name)) is None:
                keep_document(tx, name, content, about)
                report.notes.append(Note("a document that all goals share", name, about))
            elif load_blob(tx, kept.blob) != content.data:
                raise Refused(f"{name} is different here: replace it with `hq doc keep`.")


def _read_document(folder: Path, file_name: str) -> Content:
    """Roles are handed it, so neither its name nor a link may lead to another file of the host."""
    documents = folder.resolve() / DOCUMENTS
    try:
        path = (documents / file_name).resolve()
        if path.parent == documents and path.is_file():
            with path.open("rb") as file:
                return Content(file_name, file.read(DOCUMENT_BYTES + 1))
    except (OSError, ValueError, RuntimeError) as failure:
        raise Refused(f"It cannot be read: {failure}.") from None
    raise Refused(f"There is no such file in {documents}.")
