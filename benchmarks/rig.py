"""What the benchmarks share. Postgres runs as it does for users, with fsync on."""

import atexit
import shutil
import statistics
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from sqlalchemy import text

from hq_admin.servers.postgres import Postgres
from hq_core.base.storage.database import Database
from hq_core.base.storage.migrate import migrate

SHAPES = {
    # Mostly finished work, as after months of use.
    "history": ("CASE WHEN n % 50 = 0 THEN 'backlog' ELSE 'done' END", None),
    # Each waits for the one before, and the first is stopped.
    "chain": ("'open'", "id - 1"),
    # All wait for the first.
    "fan": ("'open'", "1"),
}


@cache
def _migrated_cluster():
    folder = tempfile.TemporaryDirectory(prefix="hq-bench-")
    atexit.register(folder.cleanup)
    with Postgres(Path(folder.name)).used() as url:
        migrate(db := Database(url))
        db.engine.dispose()
    return Path(folder.name, "data")


@contextmanager
def fresh_database():
    """Each has a server of its own, so no figure depends on what ran before it."""
    with tempfile.TemporaryDirectory(prefix="hq-bench-") as folder:
        shutil.copytree(_migrated_cluster(), Path(folder, "postgres/data"))
        with Postgres(Path(folder, "postgres")).used() as url:
            yield url, Path(folder)


def fill(db, tasks, shape):
    state, blocker = SHAPES[shape]
    with db.write_unlocked() as tx:
        tx.execute(text("SET LOCAL hq.graph_checked = on"))
        tx.execute(
            text(f"""
            INSERT INTO tasks (goal_id, state, origin, title, role, outcome, boundaries, sources,
                               deliverable, done_when, unmet, stopped, created_at, moved_at)
            SELECT 1, {state}, 'producer', 'Task number ' || n, 'coder', 'o', 'b', 's', 'd', 'w',
                   ({blocker is not None} AND n > 1)::int, n = 1, now(), now()
            FROM generate_series(1, {tasks}) AS n
            """)
        )
        if blocker:
            tx.execute(text(f"INSERT INTO edges SELECT id, {blocker} FROM tasks WHERE id > 1"))
        tx.execute(text("ANALYZE"))


def median_ms(work, times):
    def once():
        began = time.perf_counter()
        work()
        return (time.perf_counter() - began) * 1000

    return statistics.median(once() for _ in range(times))
