from datetime import datetime
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id

LIVE = text("ended_at IS NULL")


class Queue(StrEnum):
    TACTS = "tacts"
    INCARNATIONS = "incarnations"
    CHECKS = "checks"
    OPERATIONS = "operations"
    MEDIA = "media"


class JobKind(StrEnum):
    """An operation has the kind of the job that carries it out."""

    TACT = "tact"
    INCARNATION = "incarnation"
    CHECK = "check"
    MERGE = "merge"
    UNDO = "undo"
    PUBLISH = "publish"
    POLL = "poll"
    ACTION = "action"
    PREVIEW = "preview"
    WALK = "walk"
    TRANSCRIPTION = "media"
    BACKUP = "backup"
    INDEX = "index"


class Job(Base):
    """One attempt at work for a worker, and its lease. Another attempt is another row."""

    __tablename__ = "jobs"
    id: Mapped[Id]
    kind: Mapped[str]  # names the module in `workers/jobs/` that does it
    queue: Mapped[Queue]
    label: Mapped[str]
    subject_id: Mapped[int]  # the run, submission or operation that it serves
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id", ondelete="SET NULL"))
    created_at: Mapped[datetime]
    enqueued_at: Mapped[datetime | None]
    host: Mapped[str | None]
    lease_until: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    __table_args__ = (
        Index("jobs_one_live", "kind", "subject_id", unique=True, postgresql_where=LIVE),
        CheckConstraint("(host IS NULL) = (lease_until IS NULL)", name="lease_has_holder"),
    )


class Host(Base):
    """A running `hq worker`."""

    __tablename__ = "hosts"
    name: Mapped[str] = mapped_column(primary_key=True)
    slots: Mapped[int]  # incarnations at once; none while it drains
    unseen_surfaces: Mapped[list[str]]  # local paths that are not on this machine
    seen_at: Mapped[datetime]
    free_disk_bytes: Mapped[int | None]
