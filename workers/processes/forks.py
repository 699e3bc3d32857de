"""This host's workers of one queue. They are forked while jobs wait for them."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.process import BaseProcess

import structlog

from hq_core.model.jobs import Queue
from workers.base.system_calls import end_with_parent
from workers.processes.heartbeat import Heartbeat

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


class WorkerGroup:
    def __init__(self, queue: Queue, slots: int, serve: Callable[[Queue, bool], None]) -> None:
        """`serve` runs in each fork, and is told whether that one stands by."""
        self.queue, self._most, self._serve = queue, most_workers(queue, slots), serve
        self.processes: list[BaseProcess] = []
        # A worker has a place while it is here. One that hangs in the kernel outlives its kill.
        self._placed: dict[BaseProcess, Heartbeat] = {}
        # A death stays on this count until a successor could be forked.
        self._successors_owed = 0

    def grow(self, wanted: int) -> None:
        for _ in range(min(max(wanted, self._successors_owed), self._most - len(self._placed))):
            self._fork(stands_by=False)
        # Only the producer has a worker that stands by, as the owner waits for its first word.
        if not self._placed and self.queue is Queue.TACTS:
            self._fork(stands_by=True)

    def kill_frozen(self) -> None:
        for worker, heartbeat in list(self._placed.items()):
            if worker.pid and heartbeat.is_frozen(worker.pid):
                log.warning("a worker froze", queue=self.queue.value, process=worker.pid)
                worker.kill()
                del self._placed[worker]

    def replace_dead(self) -> None:
        """Forks a successor for each dead worker, which starts by saving what that one left."""
        for worker in [each for each in self.processes if not each.is_alive()]:
            if worker.exitcode:
                log.warning("a worker died", queue=self.queue.value, exit=worker.exitcode)
                self._successors_owed += 1
            self.processes.remove(worker)
            self._placed.pop(worker, None)
            worker.close()
        self.grow(0)

    def _fork(self, *, stands_by: bool) -> None:
        heartbeat, forking = Heartbeat(), multiprocessing.get_context("fork")
        worker = forking.Process(target=self._work, args=(heartbeat, stands_by))
        # A stop signal that reached the fork too early would be lost to the pool's handler.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
        try:
            worker.start()
        except OSError as failure:
            log.warning("no worker could be forked", cause=str(failure))
        else:
            self.processes.append(worker)
            self._placed[worker] = heartbeat
            self._successors_owed = max(0, self._successors_owed - 1)
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)

    def _work(self, heartbeat: Heartbeat, stands_by: bool) -> None:
        end_with_parent(signal.SIGKILL)
        # Ctrl-C must reach the pool alone, and cut off no worker's command.
        os.setpgid(0, 0)
        # The heartbeat's thread keeps stop signals blocked, so they reach the handling thread.
        heartbeat.start()
        for stop in STOPS:
            signal.signal(stop, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
        try:
            self._serve(self.queue, stands_by)
        except Exception as failure:
            log.warning("a worker failed", cause=str(failure))
            sys.exit(1)
