"""The daily backup."""

from hq_core.errors import Unavailable
from hq_core.exchange.schedule import backed_up
from workers.backups import carry_off, keep_backup
from workers.jobs.context import JobContext


def run(context: JobContext) -> None:
    file, trouble = keep_backup(context.settings, "daily"), None
    try:
        carry_off(context.settings, file)
    except Unavailable as failure:
        # Not tried again within the day: hourly backups would prune the week's away.
        trouble = str(failure)
    with context.finish() as tx:
        backed_up(tx, trouble)
