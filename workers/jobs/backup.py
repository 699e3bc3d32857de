"""The daily backup."""

from hq_core.base.errors import Unavailable
from hq_core.exchange.backup_schedule import backed_up
from workers.backups.automatic import copy_off_host, make_backup
from workers.base.job_context import JobContext


def run(context: JobContext) -> None:
    file, trouble = make_backup(context.settings, "daily"), None
    try:
        copy_off_host(context.settings, file)
    except Unavailable as failure:
        # This is not retried within the day, as hourly backups would prune the week's away.
        trouble = str(failure)
    with context.finish() as tx:
        backed_up(tx, trouble)
