"""From one mail to its event."""

import hashlib
import re

from sqlalchemy import select

from hq_core.base.limits import EVENT_FILE_BYTES, EVENT_FILES, MAIL_BYTES, MIB
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.records.actions.ready_made import MAILER, own_senders
from hq_core.records.sources.kinds import NewEvent
from hq_core.rules.sources.filing import store_files
from workers.base.job_context import JobContext
from workers.mail.folder import Folder, Heading
from workers.mail.letters import Letter, read_letter

# The id of a mail that HQ sent names its thread.
OWN_ID = re.compile(r"<hq\.([0-9a-f]{24})\.")
UNREADABLE = "\N{REPLACEMENT CHARACTER}"


def event_for(
    context: JobContext, source: EventSource, folder: Folder, uid: int, heading: Heading
) -> NewEvent | None:
    """None for mail that is filed already, or is gone, or that nobody needs to read."""
    with context.db.read() as tx:
        known = select(OutsideEvent.id).filter_by(source_id=source.id, key=heading.mark)
        if tx.scalar(known.limit(1)):
            return None
    if (raw := folder.download(uid)) is None:
        return None
    is_cut = len(raw) >= MAIL_BYTES
    letter = read_letter(raw, context.scratch, is_cut=is_cut)
    # With no id, two mails can differ in nothing but their text.
    key = heading.mark if heading.has_id else _digest(raw)
    with context.db.read() as tx:
        # The sender alone would not tell: a contact form also writes from the shop's address.
        is_own = letter.mailer == MAILER and letter.sender.lower() in own_senders(tx)
        if is_own or letter.is_auto_reply:
            return None
        thread = _thread(tx, source, letter) or key
    is_garbled = bool(letter.fault) or UNREADABLE in letter.text
    whole = [("mail.eml", raw)] if is_garbled and len(raw) <= EVENT_FILE_BYTES else []
    return NewEvent(
        key=key,
        title=letter.subject or letter.sender,
        text=render(
            "sources/mail.md",
            letter=letter,
            is_garbled=is_garbled,
            has_copy=bool(whole),
            cut_at=MAIL_BYTES // MIB if is_cut else 0,
            most_files=EVENT_FILES - 1,
            most_mib=EVENT_FILE_BYTES // MIB,
        ),
        thread=thread,
        files=store_files(context.db, [*letter.files, *whole]),
        reply=_reply(letter, thread),
    )


def _thread(tx: Tx, source: EventSource, letter: Letter) -> str:
    if not letter.references:
        return letter.message_id and _digest(letter.message_id.encode())
    known = select(OutsideEvent.thread).filter_by(source_id=source.id)
    known = known.where(OutsideEvent.reply["in_reply_to"].as_string().in_(letter.references))
    own = (found[1] for found in map(OWN_ID.match, letter.references) if found)
    first = _digest(letter.references[0].encode())
    return next(own, None) or tx.scalar(known.order_by(OutsideEvent.id).limit(1)) or first


def _reply(letter: Letter, thread: str) -> dict[str, str]:
    """The arguments of a mail action that answers it."""
    is_reply = re.match(r"(?i)re(\[\d+\])?\s*:", letter.subject)
    return {
        "to": ", ".join(letter.reply_to),
        "subject": letter.subject if is_reply else f"Re: {letter.subject}".strip(),
        "in_reply_to": letter.message_id,
        "references": " ".join([*letter.references, letter.message_id]).strip(),
        "thread": thread,
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
