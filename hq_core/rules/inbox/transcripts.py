"""What comes of a voice note. The audio is kept whatever happens."""

from sqlalchemy import select

from hq_core.base.limits import TITLE_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Attachment, Kind, Words
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.rules.inbox.attachments import finish, report_fault, start_transcription
from hq_core.rules.inbox.revisions import add_words

TRIES = 3


def record_transcript(tx: Tx, attachment_id: int, text: str) -> None:
    if not (text := text.strip()):
        record_transcription_failure(tx, attachment_id, phrase(tx, "voice-silent"))
        return
    attachment = tx.get_one(Attachment, attachment_id)
    task = tx.get_one(Task, attachment.task_id)
    source = tx.scalar(select(Words.source).filter_by(id=attachment.words_id))
    add_words(tx, task, [Words(kind=Kind.TRANSCRIPT, text=text, source=source)], text)
    if task.title == attachment.name:
        task.title = one_line(text, TITLE_CHARACTERS)
    shown = say(tx, f"{phrase(tx, 'transcript', task=task.name)}\n\n{text}", task, loud=False)
    attachment.transcript_message_id = shown.id
    finish(tx, attachment)


def record_transcription_failure(tx: Tx, attachment_id: int, reason: str) -> None:
    """Tells the owner, whose reply to that message then takes the transcript's place."""
    attachment = tx.get_one(Attachment, attachment_id)
    task = tx.get_one(Task, attachment.task_id)
    reason = reason.rstrip(".")
    shown = report_fault(tx, task, phrase(tx, "voice-failed", task=task.name, reason=reason))
    attachment.transcript_message_id = shown.id
    finish(tx, attachment, reason)


def transcription_lost(tx: Tx, attachment_id: int, ending: Ending) -> None:
    attachment = tx.get_one(Attachment, attachment_id)
    attachment.failures += ending.cause is not Cause.INTERRUPTED
    if attachment.failures < TRIES:
        start_transcription(tx, attachment)
    else:
        record_transcription_failure(tx, attachment_id, ending.reason)
