from datetime import datetime
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id


class Level(StrEnum):
    RED = "red"
    AMBER = "amber"
    NOTE = "note"


class PhaseKind(StrEnum):
    BUILD = "build"
    DIAGNOSTIC = "diagnostic"


class Fate(StrEnum):
    GATHERED = "gathered"
    SEALED = "sealed"
    NOTED = "noted"
    MERGED = "merged"  # it repeated a remark that was still in force
    REFUSED = "refused"
    WITHDRAWN = "withdrawn"


class Phase(Base):
    __tablename__ = "phases"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    name: Mapped[str]
    kind: Mapped[PhaseKind]
    artifact: Mapped[str | None]  # a path that it promised to make
    # The phase's process is the first command that runs after the phase was announced.
    awaits_process: Mapped[bool]
    began_at: Mapped[datetime] = mapped_column(index=True)
    checkpoint_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]

    __table_args__ = (
        Index("phases_one_live", "run_id", unique=True, postgresql_where=text("ended_at IS NULL")),
    )


class Packet(Base):
    __tablename__ = "packets"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"))
    number: Mapped[int]
    level: Mapped[Level]
    reason: Mapped[str]
    replaces: Mapped[list[str]]
    sealed_at: Mapped[datetime]
    delivered_at: Mapped[datetime | None]
    phase_id: Mapped[int | None] = mapped_column(ForeignKey("phases.id"))  # that it interrupted
    acknowledged_at: Mapped[datetime | None]
    replaced_at: Mapped[datetime | None]
    quiet_until: Mapped[datetime | None]  # set while its quiet window is open

    __table_args__ = (
        UniqueConstraint("task_id", "number"),
        Index(
            "packets_one_in_force",
            "task_id",
            unique=True,
            postgresql_where=text("acknowledged_at IS NULL AND replaced_at IS NULL"),
        ),
        Index("packets_quiet", "quiet_until", postgresql_where=text("quiet_until IS NOT NULL")),
        CheckConstraint("acknowledged_at IS NULL OR delivered_at IS NOT NULL", name="heard_first"),
    )

    @property
    def name(self) -> str:
        return f"CP-{self.number}"


class Remark(Base):
    """Every attempt to steer, whatever came of it."""

    __tablename__ = "remarks"
    id: Mapped[Id]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id"), index=True)
    tact_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    phase_id: Mapped[int | None] = mapped_column(ForeignKey("phases.id"))
    level: Mapped[Level]
    fact: Mapped[str]
    fact_key: Mapped[str]
    is_new_fact: Mapped[bool]
    instruction: Mapped[str]
    fate: Mapped[Fate]
    packet_id: Mapped[int | None] = mapped_column(ForeignKey("packets.id"))
    at: Mapped[datetime]
    # Set for a revision: the parts that it changed. Their text is read from the task when heard.
    revised: Mapped[list[str] | None]

    __table_args__ = (
        Index(
            "remarks_red_once",
            "task_id",
            "fact_key",
            unique=True,
            postgresql_where=text("level = 'red' AND fate IN ('sealed', 'withdrawn')"),
        ),
    )


class QuietLengths(Base):
    """A goal's own lengths for quiet windows."""

    __tablename__ = "quiet_lengths"
    goal_id: Mapped[int] = mapped_column(ForeignKey("goals.id"), primary_key=True)
    kind: Mapped[PhaseKind] = mapped_column(primary_key=True)
    minutes: Mapped[int]
