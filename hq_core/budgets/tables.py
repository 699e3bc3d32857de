from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import CheckConstraint, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.storage.base import Base, Id, guard

NO_TASK = 0


class Scope(StrEnum):
    """What a budget covers, and so what its `subject_id` names."""

    RUN = "run"
    TASK = "task"
    EACH_TASK = "each task"  # of a goal: the default for its tasks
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

    __table_args__ = (
        Index("ledger_reserved", "run_id", postgresql_where=text("booking = 'reserved'")),
        CheckConstraint("usd >= 0", name="nothing_is_refunded"),
    )


class Tally(Base):
    """The ledger summed by run, task and day. Postgres keeps it."""

    __tablename__ = "tallies"
    run_id: Mapped[int] = mapped_column(primary_key=True)
    task_id: Mapped[int] = mapped_column(primary_key=True, index=True)
    round: Mapped[int] = mapped_column(primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True, index=True)
    goal_id: Mapped[int]
    usd: Mapped[Decimal]
    reserved_usd: Mapped[Decimal]
    estimated_usd: Mapped[Decimal]
    start_up_usd: Mapped[Decimal]


class DayTally(Base):
    """The ledger summed by day and goal. Postgres keeps it."""

    __tablename__ = "day_tallies"
    day: Mapped[date] = mapped_column(primary_key=True)
    goal_id: Mapped[int] = mapped_column(primary_key=True)
    usd: Mapped[Decimal]
    reserved_usd: Mapped[Decimal]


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


def _tallying(event: str, tables: str, changes: str) -> tuple[str, str]:
    summed = f"""(
        SELECT run_id, task_id, round, day, goal_id,
            sum(sign * usd * (booking <> 'reserved')::int) AS usd,
            sum(sign * usd * (booking = 'reserved')::int) AS reserved_usd,
            sum(sign * usd * (booking = 'estimated')::int) AS estimated_usd,
            sum(sign * usd * (booking <> 'reserved' AND start_up)::int) AS start_up_usd,
            sum(sign * (input_tokens + cache_read_tokens + cache_write_tokens + output_tokens))
                AS tokens
        FROM ({changes}) AS changes GROUP BY 1, 2, 3, 4, 5
    )"""
    function = f"""
    CREATE FUNCTION tally_{event}() RETURNS trigger AS $$
    BEGIN
        WITH summed AS {summed},
        by_run AS (
            INSERT INTO tallies AS t (run_id, task_id, round, day, goal_id,
                usd, reserved_usd, estimated_usd, start_up_usd)
            SELECT run_id, task_id, round, day, goal_id,
                usd, reserved_usd, estimated_usd, start_up_usd FROM summed
            ON CONFLICT (run_id, task_id, round, day) DO UPDATE SET
                usd = t.usd + excluded.usd,
                reserved_usd = t.reserved_usd + excluded.reserved_usd,
                estimated_usd = t.estimated_usd + excluded.estimated_usd,
                start_up_usd = t.start_up_usd + excluded.start_up_usd
        ), by_day AS (
            INSERT INTO day_tallies AS t (day, goal_id, usd, reserved_usd)
            SELECT day, goal_id, sum(usd), sum(reserved_usd) FROM summed GROUP BY 1, 2
            ON CONFLICT (day, goal_id) DO UPDATE SET
                usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd
        )
        UPDATE runs SET usd = runs.usd + run.usd, tokens = runs.tokens + run.tokens
        FROM (SELECT run_id, sum(usd) AS usd, sum(tokens) AS tokens FROM summed GROUP BY 1) AS run
        WHERE runs.id = run.run_id AND (run.usd <> 0 OR run.tokens <> 0);
        RETURN NULL;
    END $$ LANGUAGE plpgsql
    """
    return function, (
        f"CREATE TRIGGER tally_{event} AFTER {event} ON ledger REFERENCING {tables}"
        f" FOR EACH STATEMENT EXECUTE FUNCTION tally_{event}()"
    )


_ADDED = "SELECT 1 AS sign, * FROM added"
guard(
    *_tallying("insert", "NEW TABLE AS added", _ADDED),
    *_tallying(
        "update",
        "NEW TABLE AS added OLD TABLE AS removed",
        f"{_ADDED} UNION ALL SELECT -1, * FROM removed",
    ),
)
