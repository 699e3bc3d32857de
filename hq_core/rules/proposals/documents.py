"""A document to keep."""

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.limits import DOCUMENT_ABOUT_CHARACTERS, KIB, PROPOSED_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.documents import Document
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, quoted
from hq_core.records.goals.documents import TEXT_FILE, Content, checked_name, keep_document
from hq_core.records.tasks.records import find_task
from hq_core.rules.goals.documents import content_of


class DocumentProposal(Proposal):
    """Keep a document for all goals and roles, such as a price list, or replace one. name: one
    word. about: what it holds. Give its whole text, or else the task that has it: the file that
    came with that task or that it delivered, or with no file the owner's words. file: which one,
    if there are several."""

    called = "document"
    button = "document-yes"
    may_go_stale = True
    name: str
    about: str = Field("", max_length=DOCUMENT_ABOUT_CHARACTERS)
    text: str = Field("", max_length=PROPOSED_CHARACTERS)
    task: str = ""
    file: str = ""

    def shown(self, tx: Tx, goal: Goal) -> str:
        content = self._content(tx)
        name = checked_name(tx, self.name, content)
        key = "document-replace-proposal" if tx.get(Document, name) else "document-proposal"
        heading = phrase(tx, key, name=name, about=self.about).strip()
        if content.file_name == TEXT_FILE and len(content.data) <= 2 * PROPOSED_CHARACTERS:
            return f"{heading}\n{quoted(content.data.decode(errors='replace'))}"
        size = -(-len(content.data) // KIB)
        source = phrase(tx, "document-source", file=content.file_name, task=self.task, size=size)
        return f"{heading}\n{source}"

    def make(self, tx: Tx, goal: Goal) -> None:
        keep_document(tx, self.name, self._content(tx), self.about)

    def _content(self, tx: Tx) -> Content:
        if bool(self.text) == bool(self.task):
            raise Refused("Give either `text` or `task`.")
        if self.text:
            return Content(TEXT_FILE, self.text.encode())
        return content_of(tx, find_task(tx, self.task, self.goal_id), self.file)
