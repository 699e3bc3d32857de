"""When the daily backup is due, and what follows when one fails."""

from datetime import timedelta

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.jobs import JobKind
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.jobs.leases import add_job, has_live_job

EVERY = timedelta(days=1)
# The wait before the first backup, and between the tries of one that fails.
SOON = timedelta(hours=1)


def start_backup(tx: Tx, settings: Settings) -> None:
    if not settings.backups_kept:
        return
    due = preferences.BACKUP_DUE.get(tx)
    if due is None:
        _due_in(tx, SOON)
    elif due <= tx.now:
        _due_in(tx, SOON)
        if not tx.scalar(select(has_live_job(JobKind.BACKUP, 0))):
            add_job(tx, JobKind.BACKUP, 0, "daily backup")


def backed_up(tx: Tx, not_carried_off: str | None = None) -> None:
    _due_in(tx, EVERY)
    preferences.BACKUP_FAILING.set(tx, None)
    if not_carried_off:
        say(tx, phrase(tx, "backup-not-carried", reason=not_carried_off))


def backup_lost(tx: Tx, _: int, ending: Ending) -> None:
    """The owner hears of it once, and not again until a backup has worked."""
    if ending.cause is not Cause.INTERRUPTED and not preferences.BACKUP_FAILING.get(tx):
        preferences.BACKUP_FAILING.set(tx, ending.reason)
        say(tx, phrase(tx, "backup-failed", reason=ending.reason))


def _due_in(tx: Tx, wait: timedelta) -> None:
    preferences.BACKUP_DUE.set(tx, tx.now + wait)
