"""The owner's documents: kept by name, and handed to roles as files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import DOCUMENT_ABOUT_CHARACTERS, DOCUMENT_BYTES, DOCUMENTS, MIB
from hq_core.base.plain_text import one_line
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.documents import Document
from hq_core.records.chat.language import phrase
from hq_core.records.goals.find_goal import NAME, as_name

TEXT_FILE = "text.md"


@dataclass(frozen=True)
class Content:
    file_name: str
    data: bytes


def all_documents(tx: Tx) -> Sequence[Document]:
    return tx.scalars(select(Document).order_by(Document.name)).all()


def find_document(tx: Tx, name: str) -> Document:
    if document := tx.get(Document, one_line(as_name(name)).partition(".")[0]):
        return document
    names = ", ".join(each.name for each in all_documents(tx)) or "—"
    raise Refused(phrase(tx, "document-unknown", name=one_line(name, 60), names=names))


def checked_name(tx: Tx, typed: str, content: Content) -> str:
    """The name under which the content can be kept. Refuses what cannot be."""
    name = as_name(typed)
    if not re.fullmatch(NAME, name):
        raise Refused(phrase(tx, "document-bad-name", name=one_line(typed, 60)))
    if not content.data.strip() or len(content.data) > DOCUMENT_BYTES:
        raise Refused(phrase(tx, "document-size", most=DOCUMENT_BYTES // MIB))
    if tx.get(Document, name) is None and len(all_documents(tx)) >= DOCUMENTS:
        raise Refused(phrase(tx, "document-too-many", most=DOCUMENTS))
    return name


def keep_document(tx: Tx, name: str, content: Content, about: str = "") -> Document:
    """Replaces a document of that name, whose description stays unless another is given."""
    name = checked_name(tx, name, content)
    document = tx.get(Document, name) or Document(name=name, about="")
    suffix = PurePosixPath(content.file_name).suffix.lower()
    document.suffix = suffix if re.fullmatch(r"\.\w{1,10}", suffix) else ""
    document.about = one_line(about, DOCUMENT_ABOUT_CHARACTERS) or document.about
    document.blob, document.at = store_blob(tx, content.data), tx.now
    tx.add(document)
    tx.flush()
    return document


def forget_document(tx: Tx, name: str) -> None:
    tx.delete(find_document(tx, name))
