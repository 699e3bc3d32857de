from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class RoleVersion(Base):
    """A role as it stood, whole. A shipped role with no row is at version 0."""

    __tablename__ = "role_versions"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    name: Mapped[str]
    version: Mapped[int]
    brief: Mapped[dict[str, Any]]
    rules: Mapped[list[Any]]
    retired: Mapped[bool]  # it finishes its tasks, and gets no new one
    plugin: Mapped[str | None]  # that brought it
    author: Mapped[str]
    what: Mapped[str]
    at: Mapped[datetime]

    __table_args__ = (UniqueConstraint("goal_id", "name", "version"),)


class Review(Base):
    """`task` is the reviewer's own, and `submission` what it reads."""

    __tablename__ = "reviews"
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), unique=True)
    ended_at: Mapped[datetime | None]

    __table_args__ = (
        Index("reviews_under_way", "submission_id", postgresql_where=text("ended_at IS NULL")),
    )
