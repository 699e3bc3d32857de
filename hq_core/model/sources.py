from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class EventSource(Base):
    """Where outside events come from. A removed one keeps its row, as its tasks name it."""

    __tablename__ = "event_sources"
    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    kind: Mapped[str]
    settings: Mapped[dict[str, Any]]  # the kind's own
    words: Mapped[str]  # the owner's, on what to do with its events
    rate: Mapped[int]  # items in an hour
    asks_first: Mapped[bool]  # before a role is hired
    paused: Mapped[bool] = mapped_column(default=False)
    removed: Mapped[bool] = mapped_column(default=False)

    cursor: Mapped[dict[str, Any]] = mapped_column(default=dict)  # how far its polls have read
    poll_at: Mapped[datetime | None]  # none for a kind that is not polled
    failures: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str] = mapped_column(default="")

    # The last item that gathered the events over its rate, and how many it holds.
    storm_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id", use_alter=True))
    storm_size: Mapped[int] = mapped_column(default=0)


class OutsideEvent(Base):
    """One thing that a source brought. All of it is data, whatever it says."""

    __tablename__ = "outside_events"
    id: Mapped[Id]
    source_id: Mapped[int] = mapped_column(ForeignKey("event_sources.id"))
    key: Mapped[str]
    turn: Mapped[int]  # 0, and one more each time that the key reopens its matter
    thread: Mapped[str | None]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    in_storm: Mapped[bool]
    title: Mapped[str]
    text: Mapped[str]
    files: Mapped[dict[str, Any]]  # safe name -> blob
    reply: Mapped[dict[str, Any]]  # what its kind needs in order to answer it
    count: Mapped[int]  # how often the key came
    at: Mapped[datetime]
    last_at: Mapped[datetime]

    __table_args__ = (
        UniqueConstraint("source_id", "key", "turn"),
        Index(
            "outside_events_by_thread", "source_id", "thread", postgresql_where="thread IS NOT NULL"
        ),
        Index("outside_events_by_time", "source_id", "at"),
    )
