"""One RQ worker. It does not fork for a job, so its imports, caches and connections stay warm."""

import os
from types import FrameType
from typing import Any

import rq
from rq.serializers import JSONSerializer

from hq_core.jobs.endings import Ending
from hq_core.jobs.tables import Queue
from hq_core.settings import Settings
from hq_core.storage.database import Database
from workers.performing import Performer, host_name
from workers.queues import connect_redis, open_queue, own_queue

# RQ finds a job's function by name, so the function finds this process's performer here.
_performers: list[Performer] = []


def perform(job_id: int) -> None:
    try:
        _performers[0].perform(job_id)
    except Exception:
        # Its folder may hold work. The pool's next worker starts by saving that.
        raise SystemExit(1) from None


class Worker(rq.SimpleWorker):
    # A restarted Redis is back within a second, so the pause between tries must not grow.
    max_connection_wait_time = 1.0

    def subscribe(self) -> None:
        """It takes no orders through Redis: a run is stopped in Postgres, which keeps its work."""

    def request_stop(self, signum: int, frame: FrameType | None) -> Any:
        _performers[0].leave()
        return super().request_stop(signum, frame)  # type: ignore[no-untyped-call]


def serve(db: Database, settings: Settings, queue: Queue, leftovers_ended: Ending) -> None:
    performer = Performer(db, settings)
    _performers.append(performer)
    performer.clear_leftovers(leftovers_ended)
    redis, host = connect_redis(settings), host_name(settings)
    queues = [open_queue(name, redis) for name in (queue.value, own_queue(queue, host))]
    name = f"{queue}-{host}-{os.getpid()}-{os.urandom(2).hex()}"
    worker = Worker(queues, name=name, connection=redis, serializer=JSONSerializer)
    worker.work(logging_level="WARNING")
