"""Transcribes a voice note."""

from hq_core.base.errors import Refused
from hq_core.base.storage.blobs import load_blob
from hq_core.model.inbox import Attachment
from hq_core.records.chat.language import phrase
from hq_core.rules.inbox.transcripts import record_transcript, record_transcription_failure
from workers.base.job_context import JobContext
from workers.speech.transcribers import transcriber_for


def run(context: JobContext) -> None:
    attachment_id = context.job.subject_id
    with context.db.read() as tx:
        attachment = tx.get_one(Attachment, attachment_id)
        assert attachment.blob
        audio = context.scratch / attachment.name
        audio.write_bytes(load_blob(tx, attachment.blob))
        turned_off = phrase(tx, "voice-off")
    try:
        if (transcribe := transcriber_for(context.settings)) is None:
            raise Refused(turned_off)
        text = transcribe(context.settings, audio)
    except Refused as refusal:
        with context.finish() as tx:
            record_transcription_failure(tx, attachment_id, str(refusal))
        return
    with context.finish() as tx:
        record_transcript(tx, attachment_id, text)
