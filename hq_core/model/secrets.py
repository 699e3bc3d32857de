"""Secrets that come through the chat. No row here holds a value, or anything made from one."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class SecretRequest(Base):
    """While it is open, the owner's next message is the value of `setting`."""

    __tablename__ = "secret_requests"
    id: Mapped[Id]
    setting: Mapped[str]
    label: Mapped[str]  # what the owner knows it as
    prompt_id: Mapped[int] = mapped_column(ForeignKey("outbox.id"))
    question_id: Mapped[int | None] = mapped_column(ForeignKey("questions.id"))
    typed_at: Mapped[datetime]  # of the command, by Telegram's clock
    asked_at: Mapped[datetime]
    is_time_up: Mapped[bool] = mapped_column(default=False)
    closed_at: Mapped[datetime | None]


class WithheldMessage(Base):
    """A message that was kept out of `updates`, so that it is known when it comes again."""

    __tablename__ = "withheld_messages"
    message_id: Mapped[int] = mapped_column(primary_key=True)
    sent_at: Mapped[datetime] = mapped_column(primary_key=True)
    command: Mapped[str | None]  # its text, if that was a command with no value in it
    is_long: Mapped[bool]  # so the next message may be its second half
    is_to_delete: Mapped[bool]
    # The question whether it is a secret or words, until HQ has acted on the answer.
    held_for: Mapped[int | None] = mapped_column(ForeignKey("questions.id"))
