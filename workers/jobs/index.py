"""Brings the search index up to date, outside the write lock."""

from hq_core.views.board.search_index import index_batch
from workers.base.job_context import JobContext


def run(context: JobContext) -> None:
    behind = True
    while behind and not context.leaving.is_set():
        with context.db.write_unlocked() as tx:
            behind = index_batch(tx)
    with context.finish():
        pass
