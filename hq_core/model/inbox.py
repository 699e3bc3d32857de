from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id, guard


class Update(Base):
    """What Telegram delivered from the owner, raw, and committed before it is confirmed."""

    __tablename__ = "updates"
    id: Mapped[Id]
    # A digest of the whole update, as Telegram's own ids can start again and so come twice.
    digest: Mapped[str] = mapped_column(unique=True)
    raw: Mapped[dict[str, Any]]
    at: Mapped[datetime]
    handled: Mapped[bool] = mapped_column(server_default="false")
    message_id: Mapped[int | None] = mapped_column(index=True)  # of a message, new or edited

    __table_args__ = (Index("updates_unhandled", "id", postgresql_where="NOT handled"),)


class Kind(StrEnum):
    WORDS = "words"
    EDIT = "edit"
    TRANSCRIPT = "transcript"
    CORRECTION = "correction"  # of a transcript
    FORWARD = "forward"
    QUOTE = "quote"
    SHARED = "shared"  # a location, a contact, a poll, a sticker and the like
    NOTE = "note"  # HQ's own, on a file


class Words(Base):
    """One message of the owner's, as sent. An edit is another row."""

    __tablename__ = "words"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    text: Mapped[str]
    at: Mapped[datetime]
    kind: Mapped[Kind] = mapped_column(default=Kind.WORDS)
    source: Mapped[str] = mapped_column(default="")  # a forward's origin
    with_links: Mapped[str | None]  # the text with its hidden addresses, if it has any
    quote: Mapped[str] = mapped_column(default="")  # what it replies to
    message_id: Mapped[int | None] = mapped_column(index=True)
    topic_id: Mapped[int | None]
    album: Mapped[str | None]
    sent_at: Mapped[datetime | None]  # by Telegram's clock, in whole seconds


class Fetch(StrEnum):
    DOWNLOADING = "downloading"
    TRANSCRIBING = "transcribing"
    FINISHED = "finished"


class Attachment(Base):
    """A file that came with words. Its task waits until it is `FINISHED`, well or badly."""

    __tablename__ = "attachments"
    id: Mapped[Id]
    words_id: Mapped[int] = mapped_column(ForeignKey("words.id"))
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    file_id: Mapped[str]
    unique_id: Mapped[str]
    name: Mapped[str]
    size: Mapped[int | None]
    is_speech: Mapped[bool]
    stage: Mapped[Fetch]
    blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))
    failures: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str | None]
    transcript_message_id: Mapped[int | None] = mapped_column(ForeignKey("outbox.id"))

    __table_args__ = (Index("attachments_pending", "id", postgresql_where="stage <> 'finished'"),)


guard(
    """
    CREATE FUNCTION refuse_change() RETURNS trigger AS $$
    BEGIN RAISE check_violation USING MESSAGE = 'the words of the owner are never changed'; END
    $$ LANGUAGE plpgsql
    """,
    "CREATE TRIGGER unchanged BEFORE UPDATE OR DELETE ON words"
    " FOR EACH ROW EXECUTE FUNCTION refuse_change()",
)
