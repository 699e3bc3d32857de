from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Kind(StrEnum):
    ACTION = "action"
    LOOKUP = "lookup"


class Command(Base):
    """An action or a lookup. A row never changes, so a button names one exact definition."""

    __tablename__ = "commands"
    id: Mapped[Id]
    kind: Mapped[Kind]
    name: Mapped[str]
    definition: Mapped[dict[str, Any]]  # names its secrets, and holds none
    # The action runs in a copy of a commit of this surface.
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id", ondelete="CASCADE"))
    after_landing: Mapped[bool] = mapped_column(default=False)
    removed_at: Mapped[datetime | None]

    __table_args__ = (
        Index(
            "commands_one_name", "name", unique=True, postgresql_where=text("removed_at IS NULL")
        ),
    )


class KeptRequest(Base):
    """A request for an action. It waits on the task whose work it is for, then on an inbox item."""

    __tablename__ = "action_requests"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    waits_for_work: Mapped[bool]
    request: Mapped[dict[str, Any]]

    __table_args__ = (
        Index("action_requests_waiting", "id", postgresql_where=text("waits_for_work")),
    )


class LookupResult(Base):
    """What a role asked of a lookup and what it got, so that its numbers can be checked."""

    __tablename__ = "lookup_results"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    actor: Mapped[str]
    name: Mapped[str]
    arguments: Mapped[dict[str, Any]]
    exit_code: Mapped[int]
    output: Mapped[str] = mapped_column(ForeignKey("blobs.digest"))
