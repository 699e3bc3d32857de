"""This host's workers of one queue. One stands by; more are forked while jobs wait for them."""

import ctypes
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.process import BaseProcess

import structlog

from hq_core.jobs.tables import Queue

PR_SET_PDEATHSIG = 1
STOPS = (signal.SIGTERM, signal.SIGINT)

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
    def __init__(self, queue: Queue, slots: int, serve: Callable[[Queue, bool], None]) -> None:
        """`serve` runs in each fork, and is told whether that one stands by."""
        self.queue, self._most, self._serve = queue, most_workers(queue, slots), serve
        self.processes: list[BaseProcess] = []

    def grow(self, wanted: int) -> None:
        for _ in range(min(wanted, self._most - len(self.processes))):
            self._fork(stands_by=False)
        if not self.processes and self.queue is not Queue.MEDIA:
            self._fork(stands_by=True)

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

    def _fork(self, *, stands_by: bool) -> None:
        worker = multiprocessing.get_context("fork").Process(target=self._work, args=(stands_by,))
        # A stop signal that reached the fork too early would be lost to the pool's handler.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
        try:
            worker.start()
        except OSError as failure:
            log.warning("no worker could be forked", cause=str(failure))
        else:
            self.processes.append(worker)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)

    def _work(self, stands_by: bool) -> None:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        # Its own group, so that Ctrl-C reaches the pool alone and no sandbox is cut off by it.
        os.setpgid(0, 0)
        for stop in STOPS:
            signal.signal(stop, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
        try:
            self._serve(self.queue, stands_by)
        except Exception as failure:
            log.warning("a worker failed", cause=str(failure))
            sys.exit(1)
