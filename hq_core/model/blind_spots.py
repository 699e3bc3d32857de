from datetime import datetime
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Spot(StrEnum):
    """The five walks, the most pressing first."""

    PROMISES = "promises"
    PATH = "user's path"
    BOARD = "board"
    MONEY = "money"
    SOURCES = "sources"


class Walk(Base):
    """One search for blind spots.

    A goal has one over its records, with no surface, and one for each surface that it uses.
    """

    __tablename__ = "walks"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id", ondelete="CASCADE"))
    due_at: Mapped[datetime]
    walked_at: Mapped[datetime | None]
    # On the walk with no surface: when findings may next wake a tact, and the item that last did.
    wakes_from: Mapped[datetime | None]
    item_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))

    __table_args__ = (
        UniqueConstraint("goal_id", "surface_id", postgresql_nulls_not_distinct=True),
    )


class Finding(Base):
    __tablename__ = "findings"
    id: Mapped[Id]
    walk_id: Mapped[int] = mapped_column(ForeignKey("walks.id", ondelete="CASCADE"))
    key: Mapped[str]  # the same each time that the same thing is found
    spot: Mapped[Spot]
    text: Mapped[str]
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))
    seen_at: Mapped[datetime | None]  # by the last walk; none if that no longer found it
    is_known: Mapped[bool] = mapped_column(default=False)  # a tact has been handed it
    dismissed_for: Mapped[str | None]

    __table_args__ = (
        UniqueConstraint("walk_id", "key"),
        Index("findings_present", "walk_id", postgresql_where="seen_at IS NOT NULL"),
    )

    @property
    def name(self) -> str:
        return f"F{self.id}"


class Promise(Base):
    __tablename__ = "promises"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    text: Mapped[str]
    due: Mapped[datetime]
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))  # the one that keeps it

    __table_args__ = (UniqueConstraint("goal_id", "text"),)


class Step(Base):
    """One step of the user's path, and what tries it."""

    __tablename__ = "path_steps"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    name: Mapped[str]
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id", ondelete="CASCADE"))
    command: Mapped[str | None]
    role: Mapped[str | None]

    __table_args__ = (
        UniqueConstraint("goal_id", "name"),
        CheckConstraint("(command IS NULL) <> (role IS NULL)", name="command_or_role"),
        CheckConstraint("command IS NULL OR surface_id IS NOT NULL", name="command_has_surface"),
    )


class Source(Base):
    """The index of sources: a file or folder that a goal knows to be on a surface."""

    __tablename__ = "sources"
    walk_id: Mapped[int] = mapped_column(
        ForeignKey("walks.id", ondelete="CASCADE"), primary_key=True
    )
    path: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(default="")  # git's id, once a walk has seen it
    about: Mapped[str] = mapped_column(default="")  # only on those that the owner listed
