from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, EnumText, Id


class Form(StrEnum):
    TEXT = "text"  # shown exactly as it is
    MARKDOWN = "markdown"  # a model wrote it
    DOCUMENT = "document"
    PHOTO = "photo"
    REVIEW = "review"  # The sender makes the task's review page. The blob is its diff.
    PROMPT = "prompt"  # opens a reply to itself
    CARD = "card"  # a request's state, which gives way to everything else


class Message(Base):
    """The outbox: a message as it should stand in the chat. The sender makes it so."""

    __tablename__ = "outbox"
    id: Mapped[Id]
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"), index=True)
    goal_id: Mapped[int | None] = mapped_column(ForeignKey("goals.id"))
    topic_id: Mapped[int | None]  # in place of its goal's topic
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
    # A long text goes in pieces. `telegram_id` is the last one, which holds the buttons.
    earlier_ids: Mapped[list[int] | None] = mapped_column(ARRAY(BigInteger))
    failures: Mapped[int] = mapped_column(server_default="0")
    not_before: Mapped[datetime | None]
    refusal: Mapped[str | None]  # why Telegram would not take it

    __table_args__ = (
        Index("outbox_unsent", "id", postgresql_where="sent_version < version"),
        Index("outbox_pieces", "id", postgresql_where="earlier_ids IS NOT NULL"),
        Index("outbox_one_card", "task_id", unique=True, postgresql_where="form = 'card'"),
    )


class QuestionKind(StrEnum):
    """Each has a `QuestionData` class, which hq_core/wiring/buttons.py lists."""

    MERGE = "merge"
    MERGE_ALL = "merge all"
    MERGE_IN_ORDER = "merge in order"
    UNDO = "undo"
    CONFIRM_UNDO = "confirm undo"
    CALL_OFF = "call off"
    AFTER_UNDO = "after undo"
    FAILED_LANDINGS = "landings"
    PUBLISH = "publish"
    LAST_ROUND = "last round"
    WAIVER = "waiver"
    RETRY = "retry"
    PRODUCER = "producer"
    ROLE = "role"
    ACTION = "action"
    OUT_OF_MONEY = "out of money"
    PROVIDER_STOPPED = "provider stopped"
    PROPOSAL = "proposal"
    SURFACE_ACCESS = "surface access"
    HIRE = "hire"
    DROP_RULE = "drop rule"
    SITE = "site"
    MCP_CALL = "mcp call"
    MCP_TOOLS = "mcp tools"
    LATE_SECRET = "late secret"


class Question(Base):
    """One line with buttons. While it is open and `holds`, its task waits for the owner."""

    __tablename__ = "questions"
    id: Mapped[Id]
    token: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[QuestionKind] = mapped_column(EnumText(QuestionKind))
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
