from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, EnumText, Id
from hq_core.model.actors import Actor, Who
from hq_core.model.tasks import State

PRODUCER = "producer"
# The role of a run that only carries what `hq trial` has spent.
TRIAL = "hq-trial"


class Stop(StrEnum):
    AT_BOUNDARY = "at boundary"
    NOW = "now"
    AS_HUNG = "as hung"


class RunState(StrEnum):
    HIRED = "hired"
    RUNNING = "running"
    FINISHED = "finished"  # a tact
    SUBMITTED = "submitted"
    ASKED = "asked"
    # A run that did not finish its work ends in the `Cause` of the same name.
    INTERRUPTED = "interrupted"
    EXHAUSTED = "exhausted"
    FAILED = "failed"
    OUTAGE = "outage"


class Run(Base):
    """The registry: a tact, which has no task, or an incarnation."""

    __tablename__ = "runs"
    id: Mapped[Id]
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"))
    task_id: Mapped[int | None] = mapped_column(ForeignKey("tasks.id"), index=True)
    round: Mapped[int] = mapped_column(default=0)
    job_id: Mapped[int | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"))
    role: Mapped[str]
    number: Mapped[int]
    role_version: Mapped[int]
    model: Mapped[str]
    state: Mapped[RunState] = mapped_column(EnumText(RunState))
    reason: Mapped[str] = mapped_column(default="")
    stop: Mapped[Stop | None]
    left_trace: Mapped[bool] = mapped_column(default=False)  # a comment, a change or a decision
    tokens: Mapped[int] = mapped_column(default=0)
    usd: Mapped[Decimal] = mapped_column(default=Decimal(0))
    hired_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]
    # The source whose events it works on, and whose budget it spends.
    source_id: Mapped[int | None] = mapped_column(ForeignKey("event_sources.id"))
    # Once a tact has read an outside event: the ids of the only tasks that it may change.
    confined_to: Mapped[list[Any] | None]

    __table_args__ = (
        UniqueConstraint("role", "number"),
        Index("runs_with_job", "job_id", postgresql_where=text("job_id IS NOT NULL")),
        Index(
            "runs_one_live_tact",
            "goal_id",
            unique=True,
            postgresql_where=text("ended_at IS NULL AND task_id IS NULL"),
        ),
        Index(
            "runs_one_live_incarnation",
            "task_id",
            unique=True,
            postgresql_where=text("ended_at IS NULL"),
        ),
    )

    @property
    def name(self) -> str:
        return f"{self.role}-{self.number}"

    @property
    def actor(self) -> Actor:
        return Actor(Who.PRODUCER if self.role == PRODUCER else Who.ROLE, self.name)


class Seen(Base):
    """A task as a tact saw it. `owed` marks those that it was started to decide."""

    __tablename__ = "seen"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), primary_key=True, index=True)
    state: Mapped[State]
    revision: Mapped[int]
    owed: Mapped[bool]


class EventKind(StrEnum):
    HEARD = "heard"  # from HQ
    THOUGHT = "thought"
    SAID = "said"
    CALL = "call"  # its text is the tool's name, then the arguments
    RESULT = "result"


class Activity(Base):
    """The archive: one event of a run's transcript."""

    __tablename__ = "activity"
    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    kind: Mapped[EventKind]
    text: Mapped[str]
    at: Mapped[datetime]
    tool: Mapped[str] = mapped_column(server_default="")  # of a call or a result
    failed: Mapped[bool] = mapped_column(server_default="false")

    __table_args__ = (Index("activity_by_run", "run_id", "id"),)


class Vitals(Base):
    """What a worker last saw of its incarnation, for the governor."""

    __tablename__ = "vitals"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    busy: Mapped[bool]  # a command or a model request is under way
    moved_at: Mapped[datetime]  # output, or work by the command's processes
    artifact_present: Mapped[bool]
    reported: Mapped[list[Any]] = mapped_column(default=list)
