"""Files that come with words. The producer waits for them, so that it sees a request whole."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import exists, select

from hq_core.base.limits import ATTACHMENT_WAIT, COMMENT_WAIT, FILE_NAME_BYTES
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message
from hq_core.model.inbox import Attachment, Fetch, Words
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CLOSED, Task, task_name
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.inbox.incoming import IncomingFile
from hq_core.records.jobs.leases import add_job
from hq_core.rules.inbox.message_groups import TOGETHER, expects_more, has_comment
from hq_core.rules.inbox.revisions import notices_about, words_changed

SILENT_REPEAT_WINDOW = timedelta(minutes=1)


def safe_name(name: str) -> str:
    """One part of a path, neither hidden nor like an option, and short enough for any disk."""
    last = re.split(r"[/\\]", name)[-1]
    plain = re.sub(r"[^\w.,+()-]", "_", last).lstrip(".-")
    return plain.encode()[-FILE_NAME_BYTES:].decode(errors="ignore").lstrip(".-") or "file"


def attach(tx: Tx, words: Words, files: Sequence[IncomingFile]) -> None:
    if files and words.id is None:
        tx.flush()
    for file in files:
        tx.add(
            Attachment(
                words_id=words.id,
                task_id=words.task_id,
                file_id=file.file_id,
                unique_id=file.unique_id,
                name=safe_name(file.name),
                size=file.size,
                is_speech=file.is_speech,
                stage=Fetch.DOWNLOADING,
            )
        )


def hold_for_parts(tx: Tx, task: Task) -> None:
    """Holds the task while a file or another part may come, and lets go when none can."""
    pending = exists().where(Attachment.task_id == task.id, Attachment.stage != Fetch.FINISHED)
    sent = select(Words).where(Words.task_id == task.id, Words.sent_at.is_not(None))
    last = tx.scalar(sent.order_by(Words.id.desc()).limit(1))
    until = held_until(
        tx,
        last,
        last.at if last else tx.now,
        awaits_file=bool(tx.scalar(select(pending))),
        is_bare=last is not None and not has_comment(tx, task.id),
    )
    for item in (task, *notices_about(tx, task)):
        item.not_before = until


def held_until(
    tx: Tx, last: Words | None, filed: datetime, *, awaits_file: bool, is_bare: bool
) -> datetime | None:
    """A bare forward waits longer than a part, as its comment has yet to be typed."""
    if awaits_file:
        return tx.now + ATTACHMENT_WAIT
    if is_bare:
        return filed + COMMENT_WAIT
    return filed + TOGETHER if last and expects_more(last) else None


def record_download(tx: Tx, attachment_id: int, blob: str) -> None:
    attachment = tx.get_one(Attachment, attachment_id)
    attachment.blob = blob
    if attachment.is_speech:
        attachment.stage = Fetch.TRANSCRIBING
        start_transcription(tx, attachment)
    else:
        finish(tx, attachment)


def start_transcription(tx: Tx, attachment: Attachment) -> None:
    label = f"transcribe {task_name(attachment.task_id)}"
    add_job(tx, JobKind.TRANSCRIPTION, attachment.id, label)


def record_download_failure(tx: Tx, attachment_id: int, reason: str) -> None:
    attachment = tx.get_one(Attachment, attachment_id)
    task = tx.get_one(Task, attachment.task_id)
    line = phrase(tx, "file-failed", task=task.name, name=attachment.name, reason=reason)
    report_fault(tx, task, line)
    finish(tx, attachment, reason)


def report_fault(tx: Tx, task: Task, line: str) -> Message:
    """Tells the owner that a file failed.

    The files of an album or a backlog tend to fail together, so only the first message makes a
    sound.
    """
    last = preferences.FILE_FAULT_AT.get(tx)
    preferences.FILE_FAULT_AT.set(tx, tx.now)
    return say(tx, line, task, loud=not last or tx.now - last > SILENT_REPEAT_WINDOW)


def finish(tx: Tx, attachment: Attachment, failure: str | None = None) -> None:
    attachment.stage, attachment.failure = Fetch.FINISHED, failure
    task = tx.get_one(Task, attachment.task_id)
    if task.state not in CLOSED:
        words_changed(tx, task)
        hold_for_parts(tx, task)
