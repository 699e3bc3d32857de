from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum, unique
from typing import Any, Self, TypeVar

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, EnumText, Id

LIVE = text("ended_at IS NULL")
T = TypeVar("T")


class Queue(StrEnum):
    TACTS = "tacts"
    INCARNATIONS = "incarnations"
    CHECKS = "checks"
    OPERATIONS = "operations"
    MEDIA = "media"


@unique
class JobKind(StrEnum):
    """Each kind as it is stored, and its queue. An operation has the kind of its job."""

    queue: Queue

    def __new__(cls, stored: str, queue: Queue) -> Self:
        kind = str.__new__(cls, stored)
        kind._value_, kind.queue = stored, queue
        return kind

    TACT = "tact", Queue.TACTS
    INCARNATION = "incarnation", Queue.INCARNATIONS
    CHECK = "check", Queue.CHECKS
    PROOF = "proof", Queue.CHECKS
    PREVIEW = "preview", Queue.CHECKS
    SURFACE = "surface", Queue.CHECKS
    PROPOSAL = "proposal", Queue.OPERATIONS
    WALK = "walk", Queue.CHECKS
    MERGE = "merge", Queue.OPERATIONS
    UNDO = "undo", Queue.OPERATIONS
    PUBLISH = "publish", Queue.OPERATIONS
    ACTION = "action", Queue.OPERATIONS
    MCP_CALL = "call", Queue.OPERATIONS
    POLL = "poll", Queue.OPERATIONS
    SOURCE = "source", Queue.OPERATIONS
    TRANSCRIPTION = "media", Queue.MEDIA
    BACKUP = "backup", Queue.MEDIA
    INDEX = "index", Queue.MEDIA


def by_kind(what: str, listed: Sequence[tuple[JobKind, T]]) -> dict[JobKind, T]:
    """Called on import, so that a duplicate or a gap stops HQ as it starts."""
    for kind in JobKind:
        if (count := sum(each is kind for each, _ in listed)) != 1:
            raise TypeError(f"A {kind} job needs one {what}, and has {count}.")
    return dict(listed)


class Job(Base):
    """One attempt at work for a worker, and its lease. Another attempt is another row."""

    __tablename__ = "jobs"
    id: Mapped[Id]
    kind: Mapped[JobKind] = mapped_column(EnumText(JobKind))
    queue: Mapped[Queue]
    label: Mapped[str]
    subject_id: Mapped[int]  # the run, submission or operation that it serves
    surface_id: Mapped[int | None] = mapped_column(ForeignKey("surfaces.id", ondelete="SET NULL"))
    created_at: Mapped[datetime]
    enqueued_at: Mapped[datetime | None]
    host: Mapped[str | None]
    lease_until: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]
    pid: Mapped[int | None]  # of its worker
    started_at: Mapped[datetime | None]
    # How it ended, if it did not finish its work.
    cause: Mapped[str | None]
    reason: Mapped[str | None]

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
    workers: Mapped[list[Any] | None]  # [queue, process id] pairs
