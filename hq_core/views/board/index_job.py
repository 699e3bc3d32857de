"""A search indexes the last few changes itself. More than that is a worker's job."""

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.jobs import JobKind
from hq_core.records.jobs.leases import add_job, has_live_job
from hq_core.views.board.search_index import is_behind

LEFT_TO_A_SEARCH = 100


def start_indexing(tx: Tx, _: Settings) -> None:
    if is_behind(tx, LEFT_TO_A_SEARCH) and not tx.scalar(select(has_live_job(JobKind.INDEX, 0))):
        add_job(tx, JobKind.INDEX, 0, "index for search")
