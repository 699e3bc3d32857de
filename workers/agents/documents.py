"""Puts the owner's documents among a run's handouts."""

from hq_core.base.storage.database import Tx
from hq_core.model.documents import Document
from workers.agents.handouts import Handouts


def hand_document(tx: Tx, handouts: Handouts, document: Document) -> str:
    return handouts.put_blob(tx, f"documents/{document.file_name}", document.blob)
