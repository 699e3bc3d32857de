"""What a resting `hq up` holds, with its embedded servers."""

from collections import Counter
from contextlib import suppress

import psutil
from redis import Redis
from sqlalchemy import text

from hq_admin.servers.postgres import Postgres
from hq_admin.servers.valkey import Valkey

MB = 2**20
# What was asked, done, said and paid, which HQ keeps for good. Any other table is working state.
ARCHIVE = {
    "updates", "words", "attachments", "outbox", "questions",
    "tasks", "edges", "comments", "history", "stems",
    "runs", "seen", "activity", "phases", "packets", "remarks", "ledger", "tallies",
    "snapshots", "blobs", "submissions", "operations",
}  # fmt: skip
TABLE_SIZES = text("SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables")
UNSENT = text("SELECT count(*) FROM outbox WHERE sent_version < version")
OTHERS_CONNECTIONS = text(
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
)


def footprint(world):
    world.db.engine.dispose()  # so that the benchmark's own connection is not counted
    return _processes(world) | _redis(world.home) | _disk(world.home) | _database(world.db)


def _processes(world):
    """Postgres stands apart: its buffers and its cache of open files fill up to their limits."""
    figures = Counter()
    for process in world.processes():
        with suppress(psutil.NoSuchProcess):  # autovacuum comes and goes
            whose = "Postgres" if process.name() == "postgres" else "all but Postgres"
            figures[f"PSS of {whose}, MB"] += process.memory_full_info().pss / MB
            figures[f"descriptors of {whose}"] += process.num_fds()
            figures["threads"] += process.num_threads()
            figures["processes"] += 1
    whole = sum(value for name, value in figures.items() if name.startswith("PSS"))
    return {"PSS, MB": whole} | dict(sorted(figures.items()))


def _redis(home):
    with Redis.from_url(Valkey.of(home).url) as redis:
        return {"Redis, MB": redis.info("memory")["used_memory"] / MB, "Redis keys": redis.dbsize()}


def _disk(home):
    """A mirror holds its repository's history, which each merge lengthens, so it stands apart."""
    cluster = Postgres.of(home).folder / "data"
    paths = {path for path in home.rglob("*") if not path.is_relative_to(cluster)}
    mirrored = set(home.glob("surfaces/*/mirror/objects/**/*"))
    backups = set(home.glob("backups/*"))
    rest = paths - mirrored - backups
    return {
        "home, MB": _megabytes(rest),
        "home, files and folders": len(rest),
        "mirrored history, MB": _megabytes(mirrored),
        "backups, MB": _megabytes(backups),
    }


def _megabytes(paths):
    blocks = 0
    for path in paths:
        with suppress(FileNotFoundError):  # the folder of a job that a sweep began
            blocks += path.lstat().st_blocks
    return blocks * 512 / MB


def _database(db):
    with db.read() as tx:
        sizes = dict(tx.execute(TABLE_SIZES).all())
        connections, unsent = tx.scalar(OTHERS_CONNECTIONS), tx.scalar(UNSENT)
    archive = sum(sizes[table] for table in ARCHIVE)
    return {
        "Postgres connections": connections,
        "messages waiting for Telegram's pace": unsent,
        "archive tables, MB": archive / MB,
        "other tables, MB": (sum(sizes.values()) - archive) / MB,
    }
