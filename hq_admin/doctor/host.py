"""This machine: the queue, the sandbox, the disk and the backups."""

import shlex
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, inspect, select, text

from hq_admin.connect import LISTENERS
from hq_admin.doctor.findings import Finding, Level, first_few
from hq_admin.queue import queue, require_redis
from hq_core.base.errors import Refused
from hq_core.base.limits import GIB, SANDBOX_SPARE_DISK_BYTES
from hq_core.base.settings import SETTINGS_FILE, Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Database, Tx
from hq_core.base.storage.migrate import is_behind, migrate, stored_revision
from hq_core.base.storage.named_secrets import locked_names
from hq_core.exchange.backup_schedule import EVERY
from hq_core.model.schema import SCHEMA
from hq_core.model.tasks import Task
from hq_core.records.jobs.hosts import PRESENCE, present_hosts
from hq_core.wiring.dispatch import last_pulse
from workers.base.git_command import require_git
from workers.sandbox.disk import free_bytes
from workers.sandbox.probe import require_sandbox
from workers.sandbox_tools.probe import require_tools

AMPLE_DISK_BYTES = 5 * GIB


def schema(db: Database) -> str:
    """Only an empty database is migrated here: an older HQ may be running on any other."""
    with db.read() as tx:
        is_new = stored_revision(tx) is None
    if is_new:
        migrate(db)
    elif is_behind(db):
        raise Refused("The database is from an older HQ: stop HQ, and run `hq migrate`.")
    with db.read() as tx:
        present = inspect(tx.connection()).get_table_names()
        if missing := sorted(set(SCHEMA.tables) - set(present)):
            raise Refused(
                f"The database has no {first_few(missing)}: go back with `hq restore FILE`."
            )
        return f"Postgres answers, and its schema ({stored_revision(tx)}) is current."


def redis(settings: Settings) -> str:
    with queue(settings) as served:
        require_redis(served)
    return "The queue's server answers."


def sandbox() -> str:
    version = require_git()
    require_sandbox()
    require_tools()
    return f"A sandbox starts, and git is {version}."


def parts(tx: Tx) -> Iterator[Finding]:
    pulse, hosts = last_pulse(tx), present_hosts(tx)
    # The pulse is still fresh for a moment after a clean stop.
    is_up = pulse and tx.now - pulse < PRESENCE and (hosts or tx.scalar(text(LISTENERS)))
    if is_up and hosts:
        slots = sum(host.slots for host in hosts)
        yield Finding(Level.OK, "running", f"HQ is up, with room for {slots} at work.")
    elif is_up or hosts:
        part = "worker" if is_up else "dispatcher"
        fix = f"read its log, and start `hq up` or `hq {part}` again."
        yield Finding(Level.FAULT, "running", f"No {part} is serving.", fix)
    else:
        yield Finding(Level.WARNING, "running", "HQ is not running.", "run `hq up`.")


def disk(settings: Settings) -> Iterator[Finding]:
    free = free_bytes(settings.home)
    what = f"{free / GIB:.1f} GiB is free for {settings.home}."
    if free >= AMPLE_DISK_BYTES:
        yield Finding(Level.OK, "disk", what)
    else:
        level = Level.FAULT if free < SANDBOX_SPARE_DISK_BYTES else Level.WARNING
        yield Finding(level, "disk", what, "free some space, or move HQ_HOME to a larger disk.")
    file = settings.home / SETTINGS_FILE
    if file.exists() and file.stat().st_mode & 0o077:
        fix = f"chmod 600 {shlex.quote(str(file))}"
        yield Finding(Level.WARNING, "disk", f"Others may read the keys in {file}.", fix)


def backups(tx: Tx, settings: Settings) -> Iterator[Finding]:
    folder = settings.home / "backups"
    times = [datetime.fromtimestamp(file.stat().st_mtime, UTC) for file in folder.glob("*.dump")]
    since = max(times, default=None) or tx.scalar(select(func.min(Task.created_at))) or tx.now
    hours = (tx.now - since) // timedelta(hours=1)
    what = f"The newest in {folder} is {hours} hours old." if times else f"None is in {folder} yet."
    if not settings.backups_kept:
        yield Finding(Level.ADVICE, "backups", "HQ makes none.", "set HQ_BACKUPS_KEPT to 7.")
    elif reason := preferences.BACKUP_FAILING.get(tx):
        fix = "correct that; HQ tries again each hour. Meanwhile use `hq backup FILE`."
        yield Finding(Level.FAULT, "backups", f"The daily backup fails ({reason}).", fix)
    elif tx.now - since > 2 * EVERY:
        yield Finding(
            Level.WARNING, "backups", what, "leave `hq up` running, which makes one a day."
        )
    else:
        yield Finding(Level.OK, "backups", what)
    if times and not settings.backup_command:
        fix = "set HQ_BACKUP_COMMAND to a command that copies $1 elsewhere."
        yield Finding(Level.ADVICE, "backups", "They stay on this machine.", fix)


def secrets(tx: Tx, settings: Settings) -> Iterator[Finding]:
    if locked := locked_names(tx, settings):
        what = f"This host's HQ_VAULT_KEY does not open {', '.join(locked)}."
        yield Finding(Level.FAULT, "secrets", what, "give it the old key, or set them again.")
