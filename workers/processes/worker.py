"""One RQ worker. It does not fork for a job, so its imports, caches and connections stay warm."""

import os
from collections.abc import Container
from types import FrameType
from typing import Any

import rq
import structlog
from rq.serializers import JSONSerializer
from sqlalchemy import select
from tenacity import retry, retry_if_exception_type, wait_fixed

from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.delivery import Surface
from hq_core.model.jobs import Job, Queue
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner, host_name
from workers.processes.queues import connect_redis, open_queue, own_queue

# A worker that is idle for this long ends, and so gives back the memory that its jobs used.
IDLE_SECONDS = 60

# RQ finds a job's function by name, so the function finds this process's runner here.
_serving: list[tuple[Database, JobRunner]] = []

log = structlog.get_logger()


def is_accessible(location: str) -> bool:
    # Unlike `Path.exists`, this is false for a folder that this user may not enter.
    return not location.startswith("/") or os.access(location, os.R_OK)


def can_reach_surface(db: Database, job_id: int) -> bool:
    """A job may be queued before this host has said what it sees. Left alone, it is sent again."""
    with db.read() as tx:
        location = tx.scalar(select(Surface.location).join(Job).where(Job.id == job_id))
    return location is None or is_accessible(location)


def perform(job_id: int) -> None:
    try:
        db, runner = _serving[0]
        if can_reach_surface(db, job_id):
            runner.perform(job_id)
    except Exception as failure:
        log.warning("a worker failed", cause=str(failure))
        # A successor saves the work in the job's folder. RQ would catch SystemExit.
        os._exit(1)


class Worker(rq.SimpleWorker):
    # A restarted Redis is back within a second, so the pause between tries must not grow.
    max_connection_wait_time = 1.0
    awaits_first_job = False

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[rq.job.Job, rq.Queue] | None:
        patience = None if self.awaits_first_job else max_idle_time
        self.awaits_first_job = False
        return super().dequeue_job_and_maintain_ttl(timeout, patience)

    def subscribe(self) -> None:
        """A worker takes no orders through Redis.

        A run is stopped in Postgres, which keeps its work.
        """

    def request_stop(self, signum: int, frame: FrameType | None) -> Any:
        _, runner = _serving[0]
        runner.leave()
        return super().request_stop(signum, frame)  # type: ignore[no-untyped-call]


@retry(retry=retry_if_exception_type(Unavailable), wait=wait_fixed(0.5))
def _clear_once_postgres_answers(runner: JobRunner) -> None:
    runner.clear_leftovers()


def serve(
    db: Database, settings: Settings, from_before: Container[int], queue: Queue, stands_by: bool
) -> None:
    db.engine.dispose(close=False)  # those connections are the pool's
    runner = JobRunner(db, settings, RUNNERS, from_before)
    _serving.append((db, runner))
    _clear_once_postgres_answers(runner)
    redis, host = connect_redis(settings), host_name(settings)
    queues = [open_queue(name, redis) for name in (queue.value, own_queue(queue, host))]
    name = f"{queue}-{host}-{os.getpid()}-{os.urandom(2).hex()}"
    worker = Worker(queues, name=name, connection=redis, serializer=JSONSerializer)
    worker.awaits_first_job = stands_by
    worker.work(logging_level="WARNING", max_idle_time=IDLE_SECONDS)
