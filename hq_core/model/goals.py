from datetime import datetime

from sqlalchemy import CheckConstraint, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Goal(Base):
    __tablename__ = "goals"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    purpose: Mapped[str] = mapped_column(server_default="")
    paused: Mapped[bool] = mapped_column(server_default="false")
    archived: Mapped[bool] = mapped_column(server_default="false")
    topic_id: Mapped[int | None] = mapped_column(unique=True)  # in the owner's chat

    __table_args__ = (CheckConstraint("paused OR NOT archived", name="archived_is_paused"),)


class Note(Base):
    """One line of memory. With no goal and no surface, all goals and roles share it."""

    __tablename__ = "memory"
    id: Mapped[Id]
    goal_id: Mapped[int | None] = mapped_column(ForeignKey("goals.id"), index=True)
    text: Mapped[str]
    author: Mapped[str]
    at: Mapped[datetime]
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id", ondelete="CASCADE"))
    # The task whose role offers it, until the producer keeps it.
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))


class Outlook(Base):
    """When a goal's producer last looked ahead with nobody asking."""

    __tablename__ = "outlooks"
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"), primary_key=True)
    item_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))
    occasion: Mapped[str | None]  # plan, empty or week
    asked_at: Mapped[datetime]
    check_at: Mapped[datetime]  # when to see whether another is due


class Deferral(Base):
    """When a task comes back from the backlog."""

    __tablename__ = "deferrals"
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    until: Mapped[datetime] = mapped_column(index=True)


class Request(Base):
    """One goal asks another. No edge crosses between goals: this row is the only link."""

    __tablename__ = "requests"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)  # the one that asks
    # The item in the asking goal's inbox. It blocks the asking task, and sleeps until news comes.
    reply_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"))
    # The item that was filed in the other goal, or the task that it was folded into.
    item_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    deadline: Mapped[datetime]
    is_late: Mapped[bool] = mapped_column(default=False)  # and the asking goal has been told
    outcome: Mapped[str | None]  # answered, refused or withdrawn

    __table_args__ = (Index("requests_open", "id", postgresql_where="outcome IS NULL"),)
