"""The ledger's sums. Triggers keep them, so a balance costs the same at any size."""

from datetime import date
from decimal import Decimal

from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, guard
from hq_core.model.budgets import NO_TASK


class Tally(Base):
    """The ledger summed by run, task and day."""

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
    on_plan: Mapped[bool] = mapped_column(server_default="false")


class DayTally(Base):
    """The ledger summed by day and goal, without what a plan pays for."""

    __tablename__ = "day_tallies"
    day: Mapped[date] = mapped_column(primary_key=True)
    goal_id: Mapped[int] = mapped_column(primary_key=True)
    usd: Mapped[Decimal]
    reserved_usd: Mapped[Decimal]


class TaskTally(Base):
    """The ledger summed by task, with all its parts."""

    __tablename__ = "task_tallies"

    task_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    usd: Mapped[Decimal]
    reserved_usd: Mapped[Decimal]
    plan_usd: Mapped[Decimal] = mapped_column(server_default="0")  # a part of `usd`


def _add_upwards(amounts: str) -> str:
    """Adds each amount to its task, and to every task of which that is a part."""
    return f"""INSERT INTO task_tallies AS t (task_id, usd, reserved_usd, plan_usd)
            WITH RECURSIVE above(task_id, usd, reserved_usd, plan_usd) AS (
                {amounts}
                UNION ALL SELECT (SELECT parent_id FROM tasks WHERE id = task_id),
                    usd, reserved_usd, plan_usd
                FROM above WHERE task_id IS NOT NULL
            )
            SELECT task_id, sum(usd), sum(reserved_usd), sum(plan_usd) FROM above
            WHERE task_id IS NOT NULL GROUP BY 1
            ON CONFLICT (task_id) DO UPDATE SET
                usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd,
                plan_usd = t.plan_usd + excluded.plan_usd"""


def _tallying(event: str, tables: str, changes: str) -> tuple[str, str]:
    summed = f"""(
        SELECT run_id, task_id, round, day, goal_id, on_plan,
            sum(sign * usd * (booking <> 'reserved')::int) AS usd,
            sum(sign * usd * (booking = 'reserved')::int) AS reserved_usd,
            sum(sign * usd * (booking = 'estimated')::int) AS estimated_usd,
            sum(sign * usd * (booking <> 'reserved' AND start_up)::int) AS start_up_usd,
            sum(sign * (input_tokens + cache_read_tokens + cache_write_tokens + output_tokens))
                AS tokens
        FROM ({changes}) AS changes GROUP BY 1, 2, 3, 4, 5, 6
    )"""
    on_tasks = (
        "SELECT task_id, usd, reserved_usd, usd * on_plan::int"
        f" FROM summed WHERE task_id <> {NO_TASK}"
    )
    function = f"""
    CREATE FUNCTION tally_{event}() RETURNS trigger AS $$
    BEGIN
        WITH summed AS {summed},
        by_run AS (
            INSERT INTO tallies AS t (run_id, task_id, round, day, goal_id,
                usd, reserved_usd, estimated_usd, start_up_usd, on_plan)
            SELECT run_id, task_id, round, day, goal_id,
                usd, reserved_usd, estimated_usd, start_up_usd, on_plan FROM summed
            ON CONFLICT (run_id, task_id, round, day) DO UPDATE SET
                usd = t.usd + excluded.usd,
                reserved_usd = t.reserved_usd + excluded.reserved_usd,
                estimated_usd = t.estimated_usd + excluded.estimated_usd,
                start_up_usd = t.start_up_usd + excluded.start_up_usd
        ), by_day AS (
            INSERT INTO day_tallies AS t (day, goal_id, usd, reserved_usd)
            SELECT day, goal_id, sum(usd), sum(reserved_usd) FROM summed
            WHERE NOT on_plan GROUP BY 1, 2
            ON CONFLICT (day, goal_id) DO UPDATE SET
                usd = t.usd + excluded.usd, reserved_usd = t.reserved_usd + excluded.reserved_usd
        ), by_task AS (
            {_add_upwards(on_tasks)}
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


_REPARENTED = (
    "VALUES (NEW.parent_id, own.usd, own.reserved_usd, own.plan_usd),"
    " (OLD.parent_id, -own.usd, -own.reserved_usd, -own.plan_usd)"
)
_ADDED = "SELECT 1 AS sign, * FROM added"
guard(
    *_tallying("insert", "NEW TABLE AS added", _ADDED),
    *_tallying(
        "update",
        "NEW TABLE AS added OLD TABLE AS removed",
        f"{_ADDED} UNION ALL SELECT -1, * FROM removed",
    ),
    # This fires before each row, so each new parent in one statement sees the earlier ones.
    f"""
    CREATE FUNCTION tally_new_parent() RETURNS trigger AS $$
    DECLARE own task_tallies;
    BEGIN
        SELECT * INTO own FROM task_tallies WHERE task_id = NEW.id;
        IF FOUND THEN
            {_add_upwards(_REPARENTED)};
        END IF;
        RETURN NEW;
    END $$ LANGUAGE plpgsql
    """,
    "CREATE TRIGGER tally_new_parent BEFORE UPDATE OF parent_id ON tasks"
    " FOR EACH ROW EXECUTE FUNCTION tally_new_parent()",
)
