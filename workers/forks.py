"""This host's workers of one queue. One stands by; more are forked while jobs wait for them."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.process import BaseProcess

import structlog

from hq_core.jobs.endings import DIED, Cause, Ending
from hq_core.jobs.tables import Queue
from hq_core.settings import Settings
from hq_core.storage.database import Database
from workers.worker import serve

PR_SET_PDEATHSIG = 1
RESTARTED = Ending(Cause.INTERRUPTED, "HQ was restarted")

log = structlog.get_logger()


def most_workers(queue: Queue, slots: int) -> int:
    """Each queue has workers of its own, so long role work never delays a tact or a merge."""
    return {
        Queue.INCARNATIONS: slots,
        Queue.CHECKS: slots,
        Queue.TACTS: max(2, slots // 4),
        # These mostly wait: for an action's command, a forge, or their surface's checks.
        Queue.OPERATIONS: max(8, slots // 4),
        Queue.MEDIA: 1,
    }[queue]


class Forks:
    def __init__(self, db: Database, settings: Settings, queue: Queue) -> None:
        self._db, self._settings, self.queue = db, settings, queue
        self.processes: list[BaseProcess] = []
        self._keep_one(RESTARTED)

    def grow(self, jobs_waiting: int) -> None:
        room = most_workers(self.queue, self._settings.workers) - len(self.processes)
        for _ in range(min(room, jobs_waiting)):
            self._fork(DIED, stands_by=False)

    def replace_the_dead(self) -> None:
        """A successor starts by saving what the dead one's job left."""
        ended = [worker for worker in self.processes if not worker.is_alive()]
        codes = [worker.exitcode for worker in ended if worker.exitcode]
        for worker in ended:
            self.processes.remove(worker)
            worker.close()
        for code in codes:
            log.warning("a worker died", queue=self.queue.value, exit=code)
        self.grow(len(codes))
        self._keep_one(DIED)

    def _keep_one(self, leftovers_ended: Ending) -> None:
        if not self.processes and self.queue is not Queue.MEDIA:
            self._fork(leftovers_ended, stands_by=True)

    def _fork(self, leftovers_ended: Ending, *, stands_by: bool) -> None:
        def work() -> None:
            self._db.engine.dispose(close=False)
            serve(self._db, self._settings, self.queue, leftovers_ended, stands_by=stands_by)

        worker = multiprocessing.get_context("fork").Process(target=_apart, args=(work,))
        worker.start()
        self.processes.append(worker)


def _apart(work: Callable[[], None]) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    # Its own group, so that Ctrl-C reaches the pool alone and no sandbox is cut off by it.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        work()
    except Exception as failure:
        log.warning("a worker failed", cause=str(failure))
        sys.exit(1)
