from datetime import datetime
from typing import Any

from sqlalchemy import CheckConstraint, ForeignKey, exists
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Routine(Base):
    """A request on a schedule. Its row exists only once the owner has confirmed it."""

    __tablename__ = "routines"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    text: Mapped[str]
    cron: Mapped[str]
    next_at: Mapped[datetime]
    zone: Mapped[str | None]  # the owner's setting when `next_at` was worked out
    item_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"))  # its last turn

    @property
    def name(self) -> str:
        return f"R{self.id}"


class Away(Base):
    """This table holds one row while the owner is away, and none otherwise."""

    __tablename__ = "away"
    id: Mapped[int] = mapped_column(primary_key=True, default=1)
    since: Mapped[datetime]
    until: Mapped[datetime]
    held: Mapped[list[Any]]  # ids of the tasks that were put to sleep

    __table_args__ = (CheckConstraint("id = 1", name="one_row"),)


IS_AWAY = exists(Away.id)
