"""The daily backup."""

from hq_core.base.errors import Unavailable
from hq_core.exchange.backup_schedule import backed_up
from workers.backups.automatic import carry_off, keep_backup
from workers.base.job_context import JobContext


def run(context: JobContext) -> None:
    file, trouble = keep_backup(context.settings, "daily"), None
    try:
        carry_off(context.settings, file)
    except Unavailable as failure:
        # Not tried again within the day: hourly backups would prune the week's away.
        trouble = str(failure)
    with context.finish() as tx:
        backed_up(tx, trouble)
