from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id

NO_TASK = 0


class Scope(StrEnum):
    """What a budget covers, and so what its `subject_id` names."""

    RUN = "run"
    TASK = "task"
    EACH_TASK = "each task"  # of a goal: the default for its tasks
    SOURCE = "source"  # a day of a source of events
    DAY = "day"  # of a goal
    MONTH = "month"  # of the installation, which is subject 0


class Booking(StrEnum):
    RESERVED = "reserved"  # the request is under way, and this is its worst case
    ESTIMATED = "estimated"  # its usage never came, so the worst case stands
    SETTLED = "settled"


class Entry(Base):
    """The ledger: one model request."""

    __tablename__ = "ledger"
    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    goal_id: Mapped[int]
    task_id: Mapped[int]  # NO_TASK for a tact
    round: Mapped[int]
    day: Mapped[date]  # the owner's
    start_up: Mapped[bool]
    booking: Mapped[Booking]
    usd: Mapped[Decimal]
    input_tokens: Mapped[int] = mapped_column(server_default="0")
    cache_read_tokens: Mapped[int] = mapped_column(server_default="0")
    cache_write_tokens: Mapped[int] = mapped_column(server_default="0")
    output_tokens: Mapped[int] = mapped_column(server_default="0")
    at: Mapped[datetime]
    # The owner's plan pays, so `usd` is a list price that counts against no day or month.
    on_plan: Mapped[bool] = mapped_column(server_default="false")

    __table_args__ = (
        Index("ledger_reserved", "run_id", postgresql_where=text("booking = 'reserved'")),
        CheckConstraint("usd >= 0", name="nothing_is_refunded"),
    )


class Allowance(Base):
    """A budget that the owner has set, and what they have added for one day or month."""

    __tablename__ = "allowances"
    scope: Mapped[Scope] = mapped_column(primary_key=True)
    subject_id: Mapped[int] = mapped_column(primary_key=True)
    usd: Mapped[Decimal | None]
    added_usd: Mapped[Decimal] = mapped_column(default=Decimal(0))
    added_for: Mapped[date | None]

    __table_args__ = (CheckConstraint("usd >= 0 AND added_usd >= 0", name="not_negative"),)


class Shortage(Base):
    """A budget that holds work back until it has this much left for roles, or for tacts."""

    __tablename__ = "shortages"
    scope: Mapped[Scope] = mapped_column(primary_key=True)
    subject_id: Mapped[int] = mapped_column(primary_key=True)
    goal_id: Mapped[int]
    roles_need: Mapped[Decimal | None]
    tacts_need: Mapped[Decimal | None]
    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"))


class Unhirable(Base):
    """A role that cannot start as it is set up. The owner has been told why."""

    __tablename__ = "unhirable"
    goal_id: Mapped[int] = mapped_column(primary_key=True)
    role: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    why: Mapped[str]
    tried_at: Mapped[datetime]


class OwnPrice(Base):
    """Dollars for a million tokens, set by the owner."""

    __tablename__ = "prices"
    model: Mapped[str] = mapped_column(primary_key=True)
    input: Mapped[Decimal]
    output: Mapped[Decimal]
    cache_read: Mapped[Decimal]
    cache_write: Mapped[Decimal]


class Trouble(Base):
    """A provider that is failing. It has no row while all is well."""

    __tablename__ = "provider_trouble"
    provider: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    failures: Mapped[int]
    since: Mapped[datetime]
    until: Mapped[datetime | None]  # nothing is sent before it; none once a probe got through
    stopped: Mapped[bool] = mapped_column(default=False)  # until the owner acts
    question_id: Mapped[int | None] = mapped_column(ForeignKey("questions.id"))
    message: Mapped[str] = mapped_column(server_default="")  # the provider's own words
