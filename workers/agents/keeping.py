"""Storing an incarnation's work, and reading what it amounts to."""

from hq_core.delivery.work import Change, Work
from hq_core.storage.blobs import store_blob
from hq_core.team.incarnations import store_work
from hq_core.team.runs import live_run
from workers.agents.toolbox import RoleSeat
from workers.jobs.context import JobContext
from workers.weighing import weigh_work


def keep(context: JobContext, work: Work) -> None:
    # A large bundle must not hold the write lock.
    with context.db.read() as tx:
        store_blob(tx, work.bundle, work.digest)
    with context.write(wake=False) as tx:
        store_work(tx, live_run(tx, context.job.id), work)


def weigh(seat: RoleSeat, work: Work) -> tuple[Change, dict[str, bytes]]:
    if work.tip not in seat.weighed:
        seat.weighed = {work.tip: weigh_work(seat.context.scratch, seat.workshop.mirror, work)}
    return seat.weighed[work.tip]
