"""Where a document comes from in the chat, and which roles are handed it."""

import re

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.model.documents import Document
from hq_core.model.inbox import Attachment
from hq_core.model.tasks import PARTS, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.goals.documents import TEXT_FILE, Content, all_documents
from hq_core.records.inbox.owner_input import owner_input
from hq_core.records.team.roles import Role


def content_of(tx: Tx, task: Task, file: str = "") -> Content:
    """A file that the task delivered or came with. A task with no file gives its words."""
    attached = select(Attachment.name, Attachment.blob).filter_by(task_id=task.id, is_speech=False)
    files: dict[str, str | None] = dict(tx.execute(attached.order_by(Attachment.id)).all())
    if task.state is State.DONE and (submission := submission_of(tx, task)):
        files |= submission.files
    if not (files or file):
        words = "\n\n".join(part.text for part in owner_input(tx, task).parts)
        return Content(TEXT_FILE, words.encode())
    wanted = file.rpartition("/")[2]
    named = [name for name in files if wanted in ("", name.rpartition("/")[2])]
    if len(named) != 1:
        raise Refused(phrase(tx, "document-which", task=task.name, files=", ".join(files) or "—"))
    if (blob := files[named[0]]) is None:
        raise Refused(phrase(tx, "document-not-fetched", file=named[0]))
    return Content(named[0], load_blob(tx, blob))


def documents_for(tx: Tx, role: Role, task: Task) -> list[Document]:
    """The open web could leak a document, so such a role gets only those that its task names."""
    if not role.could_leak:
        return list(all_documents(tx))
    named = set(re.findall(r"documents/([\w-]+)", " ".join(getattr(task, p) or "" for p in PARTS)))
    return [each for each in all_documents(tx) if each.name in named]
