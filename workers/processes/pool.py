"""`hq worker`: the process that has imported everything, and from which workers are forked."""

import os
import signal
import threading
import time
from bisect import bisect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait

from redis import Redis, RedisError

from hq_core.base.errors import Unavailable
from hq_core.base.limits import FULL_DISK_BYTES, SANDBOX_SPARE_DISK_BYTES
from hq_core.base.loading import loading_for_good
from hq_core.base.settings import Settings
from hq_core.base.storage.database import CHANGED, Database
from hq_core.base.storage.listener import Listener
from hq_core.base.texts import templates
from hq_core.model.goals import Goal
from hq_core.model.jobs import Job, Queue
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.records.goals.find_goal import active_goals
from hq_core.records.jobs.hosts import register_host, unregister_host
from hq_core.records.jobs.version_check import require_same_release
from hq_core.records.team.roles import all_roles, model_for
from workers.agents.offered_tools import load_tools
from workers.models.connect import trusted_certificates
from workers.models.rehearsal import rehearse
from workers.processes import dispatcher
from workers.processes.forks import STOPS, WorkerGroup
from workers.processes.heartbeat import BEAT_SECONDS
from workers.processes.job_runner import host_name, jobs_left_by_last_start
from workers.processes.queues import QUEUED, connect_redis, untaken_jobs
from workers.processes.worker import is_accessible, serve
from workers.sandbox.disk import free_bytes

REPORT_SECONDS = 5
LOOK_SECONDS = BEAT_SECONDS
DISK_MARKS = (FULL_DISK_BYTES, SANDBOX_SPARE_DISK_BYTES)
RESTART_SECONDS = 0.2
GRACE_SECONDS = 0.05
# A table's first query is slow to build, and a worker inherits what the pool has built.
FIRST_READ = (Job, Run, Task, Goal)


def main(settings: Settings, ready: Callable[[], None]) -> None:
    db = Database(settings.database_url.get_secret_value())
    with loading_for_good():
        warm_up()
        _rehearse(db, settings)
    stopping = threading.Event()
    wake, waker = os.pipe()

    def stop(*_: object) -> None:
        stopping.set()
        os.write(waker, b".")

    for number in STOPS:
        signal.signal(number, stop)
    _report(db, settings)
    queued, redis = Listener(db, QUEUED), connect_redis(settings, socket_timeout=3)
    from_before = jobs_left_by_last_start(db, settings)
    work = partial(serve, db, settings, from_before)
    kinds = [WorkerGroup(queue, settings.workers, work) for queue in Queue]
    for forks in kinds:
        # Each leftover folder gets a worker, so that all their work is saved within its lease.
        forks.grow(len(from_before) if forks.queue is Queue.INCARNATIONS else 0)
    ready()
    report_at = look_at = time.monotonic() + LOOK_SECONDS
    reported = None
    try:
        while not stopping.is_set():
            # A disk that has room again is news at once, as work waits for it.
            state = _alive(kinds), bisect(DISK_MARKS, free_bytes(settings.home))
            if state != reported or time.monotonic() >= report_at:
                with suppress(Unavailable):
                    _report(db, settings, state[0])
                    reported, report_at = state, time.monotonic() + REPORT_SECONDS
            deaths = {worker.sentinel for forks in kinds for worker in forks.processes}
            woken = wait([wake, *queued.sockets, *deaths], look_at - time.monotonic())
            if deaths.intersection(woken) and not stopping.wait(RESTART_SECONDS):
                for forks in kinds:
                    forks.replace_dead()
            queued.wait(0)
            with suppress(RedisError):
                _grow(kinds, redis, host_name(settings))
            if time.monotonic() >= look_at:
                look_at = time.monotonic() + LOOK_SECONDS
                for forks in kinds:
                    forks.kill_frozen()
    finally:
        with suppress(Unavailable), db.write_unlocked() as tx:
            unregister_host(tx, host_name(settings))
        _stop_workers(kinds)


def _alive(kinds: list[WorkerGroup]) -> list[tuple[str, int]]:
    return [(forks.queue, each.pid) for forks in kinds for each in forks.processes if each.pid]


def _stop_workers(kinds: list[WorkerGroup]) -> None:
    """Lets each worker finish storing its work, but does not wait for one that is frozen."""
    workers = [worker for forks in kinds for worker in forks.processes]
    for worker in workers:
        worker.terminate()
    for worker in workers:
        while not wait([worker.sentinel], LOOK_SECONDS):
            for forks in kinds:
                forks.kill_frozen()
        worker.join()


def _grow(kinds: list[WorkerGroup], redis: Redis, host: str) -> None:
    waiting = untaken_jobs(redis, host)
    if any(waiting[forks.queue] and forks.processes for forks in kinds):
        # The job that led to this one has often just ended, and its worker is about to be free.
        time.sleep(GRACE_SECONDS)
        waiting = untaken_jobs(redis, host)
    for forks in kinds:
        forks.grow(waiting[forks.queue])


def warm_up() -> None:
    dispatcher.warm_up()
    load_tools()
    trusted_certificates()
    for name in templates().list_templates(extensions=["md"]):
        templates().get_template(name)


def _rehearse(db: Database, settings: Settings) -> None:
    with db.read() as tx:
        for table in FIRST_READ:
            tx.get(table, 0)
        roles = [role for goal in active_goals(tx) for role in all_roles(tx, goal.id)]
    rehearse(settings, {model_for(role, settings) for role in roles})


def _report(db: Database, settings: Settings, workers: Sequence[tuple[str, int]] = ()) -> None:
    with db.write_unlocked() as tx:
        require_same_release(tx)
        unseen = [each.name for each in all_surfaces(tx) if not is_accessible(each.location)]
        if register_host(
            tx, host_name(settings), settings.workers, unseen, free_bytes(settings.home), workers
        ):
            tx.notify(CHANGED)
