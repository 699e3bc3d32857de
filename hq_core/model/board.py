from sqlalchemy import Index, text
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from hq_core.base.storage.base import Base, Id, guard
from hq_core.model.lanes import CONDITIONS, HELD_BY_OWNER, LANE, Lane
from hq_core.model.tasks import PARTS, Task

SEARCHED = ("title", "body", *PARTS)


class LaneCount(Base):
    """How many tasks each lane holds. Postgres keeps it, so a board costs the same at any size."""

    __tablename__ = "lane_counts"
    goal_id: Mapped[int] = mapped_column(primary_key=True)
    lane: Mapped[str] = mapped_column(primary_key=True)
    # An import runs long, outside the write lock, so it counts in rows that nobody else waits for.
    by_import: Mapped[bool] = mapped_column(primary_key=True)
    tasks: Mapped[int]


class Stems(Base):
    """The search index: the stems of a task's title, and of all its text."""

    __tablename__ = "stems"
    task_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    goal_id: Mapped[int]
    title: Mapped[str] = mapped_column(TSVECTOR)
    whole: Mapped[str] = mapped_column(TSVECTOR)

    __table_args__ = (
        Index("stems_of_title", "title", postgresql_using="gin"),
        Index("stems_of_whole", "whole", postgresql_using="gin"),
    )


class Unindexed(Base):
    """A task whose text has changed. Stemming is slow, so a write only leaves this note."""

    __tablename__ = "unindexed"
    id: Mapped[Id]
    task_id: Mapped[int]


Index(
    "tasks_blocked",
    Task.goal_id,
    Task.priority,
    Task.id,
    postgresql_where=text(CONDITIONS[Lane.BLOCKED]),
)
Index(
    "tasks_done",
    Task.goal_id,
    Task.moved_at,
    Task.id,
    postgresql_where=text(CONDITIONS[Lane.DONE]),
)
Index("tasks_held_by_owner", Task.goal_id, postgresql_where=text(HELD_BY_OWNER))


def _counting(event: str, tables: str, changes: str) -> tuple[str, str]:
    function = f"""
    CREATE FUNCTION count_{event}() RETURNS trigger AS $$
    BEGIN
        INSERT INTO lane_counts AS kept (goal_id, lane, tasks, by_import)
        SELECT goal_id, lane, sum(sign),
            current_setting('hq.graph_checked', true) IS NOT DISTINCT FROM 'on'
        FROM ({changes}) AS changes(goal_id, lane, sign)
        WHERE lane IS NOT NULL GROUP BY 1, 2 HAVING sum(sign) <> 0
        ON CONFLICT (goal_id, lane, by_import) DO UPDATE SET tasks = kept.tasks + excluded.tasks;
        RETURN NULL;
    END $$ LANGUAGE plpgsql
    """
    return function, (
        f"CREATE TRIGGER count_{event} AFTER {event} ON tasks REFERENCING {tables}"
        f" FOR EACH STATEMENT EXECUTE FUNCTION count_{event}()"
    )


def _noting(table: str, column: str) -> tuple[str, str]:
    return (
        f"""
        CREATE FUNCTION note_new_{table}() RETURNS trigger AS $$
        BEGIN INSERT INTO unindexed (task_id) SELECT {column} FROM added; RETURN NULL; END
        $$ LANGUAGE plpgsql
        """,
        f"CREATE TRIGGER note_new AFTER INSERT ON {table} REFERENCING NEW TABLE AS added"
        f" FOR EACH STATEMENT EXECUTE FUNCTION note_new_{table}()",
    )


_ADDED = f"SELECT goal_id, {LANE}, 1 FROM added"
_REMOVED = f"SELECT goal_id, {LANE}, -1 FROM removed"
guard(
    *_counting("insert", "NEW TABLE AS added", _ADDED),
    *_counting("delete", "OLD TABLE AS removed", _REMOVED),
    *_counting(
        "update", "NEW TABLE AS added OLD TABLE AS removed", f"{_ADDED} UNION ALL {_REMOVED}"
    ),
    *_noting("tasks", "id"),
    *_noting("words", "task_id"),
    *_noting("comments", "task_id"),
    """
    CREATE FUNCTION note_changed_task() RETURNS trigger AS $$
    BEGIN INSERT INTO unindexed (task_id) VALUES (NEW.id); RETURN NULL; END $$ LANGUAGE plpgsql
    """,
    f"CREATE TRIGGER note_changed AFTER UPDATE OF goal_id, {', '.join(SEARCHED)} ON tasks"
    " FOR EACH ROW EXECUTE FUNCTION note_changed_task()",
)
