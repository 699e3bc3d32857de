"""Throwaway servers for a project's tests. Each sandbox starts its own, empty."""

import contextlib
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from hq_core.base.errors import Unavailable
from workers.base.programs import program
from workers.sandbox import scratch
from workers.sandbox.box import Box, Daemon, Mount

POSTGRES_TEMPLATE = """
"$1/initdb" -D /made/data -U postgres -A trust -E UTF8 --locale=C.UTF-8 --wal-segsize=1 &&
echo 'CREATE DATABASE test' | "$1/postgres" --single -D /made/data -c exit_on_error=on postgres
"""
POSTGRES_START = """
cp -a /run/hq/postgres /tmp/.postgres && exec "$0" -D /tmp/.postgres -h 127.0.0.1 -k /tmp -F \
    -c full_page_writes=off -c shared_buffers=64MB -c max_wal_size=64MB -c wal_level=logical
"""
POSTGRES_ENV = {
    "DATABASE_URL": "postgresql://postgres:postgres@127.0.0.1:5432/test",
    "PGHOST": "127.0.0.1",
    "PGPORT": "5432",
    "PGUSER": "postgres",
    "PGPASSWORD": "postgres",
    "PGDATABASE": "test",
}


@dataclass(frozen=True)
class Service:
    daemon: Daemon
    mounts: tuple[Mount, ...]
    env: Mapping[str, str]
    programs: Path  # joins PATH, for the service's own client


def postgres() -> Service:
    server = program("postgres-18", "postgres")
    command = ("/bin/sh", "-c", POSTGRES_START, str(server))
    daemon = Daemon("Postgres", "ready to accept connections", command)
    mounts = (_installation(server), Mount(_postgres_template(server), "/run/hq/postgres"))
    return Service(daemon, mounts, POSTGRES_ENV, server.parent)


def redis() -> Service:
    server = program("valkey", "valkey-server")
    command = (str(server), "--bind", "127.0.0.1", "--save", "", "--dir", "/tmp")
    daemon = Daemon("Redis", "Ready to accept connections", command)
    env = {"REDIS_URL": "redis://127.0.0.1:6379/0"}
    return Service(daemon, (_installation(server),), env, server.parent)


SERVICES: dict[str, Callable[[], Service]] = {"postgres": postgres, "redis": redis}


def _installation(server: Path) -> Mount:
    # conda-forge's programs hold the path at which they were installed.
    return Mount(server.parent.parent, str(server.parent.parent))


def _postgres_template(server: Path) -> Path:
    """An empty cluster, made once: copying it takes a twentieth of the time of `initdb`."""
    template = server.parent.parent / "sandbox-template"
    if not template.exists():
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=template.parent))
        try:
            box = Box((_installation(server), Mount(draft, "/made", writable=True)))
            made = box.run(POSTGRES_TEMPLATE, str(server.parent), timeout=timedelta(minutes=5))
            if not made.passed:
                cause = " ".join(made.output.split())[-300:]
                raise Unavailable(f"Postgres could not be prepared ({cause}): run `hq doctor`.")
            with contextlib.suppress(OSError):  # Another process was quicker.
                (draft / "data").rename(template)
        finally:
            scratch.remove(draft)
    return template
