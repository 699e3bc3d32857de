from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.storage.base import Base, Id


class Form(StrEnum):
    TEXT = "text"  # shown exactly as it is
    MARKDOWN = "markdown"  # a model wrote it
    DOCUMENT = "document"
    PHOTO = "photo"


class Message(Base):
    """The outbox: a message as it should stand in the chat. The sender makes it so."""

    __tablename__ = "outbox"
    id: Mapped[Id]
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"), index=True)
    form: Mapped[Form]
    text: Mapped[str]
    buttons: Mapped[list[Any]]  # [label, callback data] pairs
    loud: Mapped[bool]
    file_name: Mapped[str | None]
    blob: Mapped[str | None] = mapped_column(ForeignKey("blobs.digest"))
    created_at: Mapped[datetime]
    # An edit raises `version`, so a newer pending edit replaces an older one.
    version: Mapped[int] = mapped_column(default=1)
    sent_version: Mapped[int] = mapped_column(default=0)
    telegram_id: Mapped[int | None] = mapped_column(index=True)

    __table_args__ = (Index("outbox_unsent", "id", postgresql_where="sent_version < version"),)


class Question(Base):
    """One line with buttons. While it is open and `holds`, its task waits for the owner."""

    __tablename__ = "questions"
    id: Mapped[Id]
    token: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))
    message_id: Mapped[int] = mapped_column(ForeignKey("outbox.id"), index=True)
    line: Mapped[str]
    options: Mapped[list[Any]]  # [key, label] pairs
    data: Mapped[dict[str, Any]]
    holds: Mapped[bool]
    asked_at: Mapped[datetime]
    closed_at: Mapped[datetime | None]
    answer: Mapped[str | None]

    __table_args__ = (
        Index("questions_open", "task_id", postgresql_where=text("closed_at IS NULL")),
    )
