from bot.commands import command, refuse_argument, replied_task
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.goals.documents import (
    TEXT_FILE,
    Content,
    find_document,
    forget_document,
    keep_document,
)
from hq_core.rules.goals.documents import content_of
from hq_core.views.notes import document_lines


@command("doc", "menu-doc")
def documents(tx: Tx, argument: str) -> str | None:
    """Every verb takes a name, so one word alone is always a document to send."""
    how = phrase(tx, "document-how")
    match argument.split(maxsplit=2):
        case []:
            lines = document_lines(tx)
            return "\n".join([phrase(tx, "document-heading", count=len(lines)), *lines, "", how])
        case [name]:
            found = find_document(tx, name)
            file_name, blob = found.file_name, found.blob
            say(tx, found.about, form=Form.DOCUMENT, file_name=file_name, blob=blob, loud=False)
            return None
        case [verb, name, *rest] if verb.lower() == "forget":
            refuse_argument(tx, f"/doc forget {name}", "".join(rest))
            forget_document(tx, name)
            return phrase(tx, "document-forgotten", name=name)
        case [verb, name, *rest] if verb.lower() == "keep":
            if task := replied_task(tx):  # Then the rest says which of its files is meant.
                content = content_of(tx, task, "".join(rest))
            elif rest:
                content = Content(TEXT_FILE, rest[0].encode())
            else:
                raise Refused(how)
            return phrase(tx, "document-kept", name=keep_document(tx, name, content).name)
    raise Refused(how)
