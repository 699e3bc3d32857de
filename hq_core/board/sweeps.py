"""A search indexes the last few changes itself. More than that is a worker's job."""

from sqlalchemy import select

from hq_core.board.stemming import is_behind
from hq_core.jobs.leases import add_job, has_live_job
from hq_core.jobs.tables import Queue
from hq_core.settings import Settings
from hq_core.storage.database import Tx

INDEX = "index"
LEFT_TO_A_SEARCH = 100


def start_indexing(tx: Tx, _: Settings) -> None:
    if is_behind(tx, LEFT_TO_A_SEARCH) and not tx.scalar(select(has_live_job(INDEX, 0))):
        add_job(tx, INDEX, Queue.MEDIA, 0, "index for search")


SWEEPS = [start_indexing]
# Nothing is lost with the job, and the next sweep starts another.
RECOVERIES = {INDEX: lambda *_: None}
