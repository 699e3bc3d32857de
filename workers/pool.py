"""This host's workers: forks of one process that has imported everything, replaced if they die."""

import ctypes
import gc
import multiprocessing
import os
import pkgutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import structlog
from sqlalchemy.orm import configure_mappers

from hq_core.chat.language import phrase
from hq_core.delivery.surfaces import all_surfaces
from hq_core.errors import Unavailable
from hq_core.jobs.endings import Cause, Ending
from hq_core.jobs.hosts import report_in, sign_off
from hq_core.jobs.release import require_same_release
from hq_core.jobs.tables import Queue
from hq_core.settings import Settings
from hq_core.storage.database import CHANGED, Database
from hq_core.storage.schema import all_tables
from hq_core.team.roles import working_roles
from hq_core.texts import templates
from workers import jobs
from workers.gateway.model import preload
from workers.performing import host_name, job_module
from workers.sandbox.probe import require_sandbox
from workers.worker import is_in_sight, serve

REPORT_SECONDS = 4
RESTART_SECONDS = 0.5
PR_SET_PDEATHSIG = 1
RESTARTED = Ending(Cause.INTERRUPTED, "HQ was restarted")
DIED = Ending(Cause.FAILED, "its worker died")

log = structlog.get_logger()


def main(settings: Settings, ready: Callable[[], None]) -> None:
    warm_up()
    db = Database(settings.database_url.get_secret_value())
    _rehearse(db)
    stopping = threading.Event()
    wake, waker = os.pipe()

    def stop(*_: object) -> None:
        stopping.set()
        os.write(waker, b".")

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    _report(db, settings)
    workers = {_fork(db, settings, queue, RESTARTED): queue for queue in _places(settings)}
    ready()
    try:
        while not stopping.is_set():
            wait([wake, *(worker.sentinel for worker in workers)], REPORT_SECONDS)
            dead = [worker for worker in workers if not worker.is_alive()]
            if dead and not stopping.wait(RESTART_SECONDS):
                for worker in dead:
                    queue = workers.pop(worker)
                    log.warning("a worker died", queue=queue.value, exit=worker.exitcode)
                    worker.close()
                    workers[_fork(db, settings, queue, DIED)] = queue
            with suppress(Unavailable):
                _report(db, settings)
    finally:
        with suppress(Unavailable), db.read() as tx:
            sign_off(tx, host_name(settings))
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()


def _places(settings: Settings) -> list[Queue]:
    """Each queue has workers of its own, so long role work never delays a tact or a merge."""
    few = max(2, settings.workers // 4)
    return [
        *[Queue.INCARNATIONS, Queue.CHECKS] * settings.workers,
        *[Queue.TACTS, Queue.OPERATIONS] * few,
        Queue.MEDIA,
    ]


def warm_up() -> None:
    require_sandbox()
    for module in pkgutil.iter_modules(jobs.__path__):
        job_module(module.name)
    all_tables()
    configure_mappers()
    preload()
    for name in templates().list_templates(extensions=["md"]):
        templates().get_template(name)


def _rehearse(db: Database) -> None:
    with db.read() as tx:
        phrase(tx, "merge")
        working_roles(tx, 0)
    # What is frozen is never touched by the collector, and so stays shared between the forks.
    gc.collect()
    gc.freeze()


def _fork(db: Database, settings: Settings, queue: Queue, leftovers_ended: Ending) -> BaseProcess:
    def work() -> None:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        # Its own group, so that Ctrl-C reaches the pool alone and no sandbox is cut off by it.
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        db.engine.dispose(close=False)
        try:
            serve(db, settings, queue, leftovers_ended)
        except Exception as failure:
            log.warning("a worker failed", queue=queue.value, cause=str(failure))
            time.sleep(RESTART_SECONDS)

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    return worker


def _report(db: Database, settings: Settings) -> None:
    with db.read() as tx:
        require_same_release(tx)
        unseen = [each.name for each in all_surfaces(tx) if not is_in_sight(each.location)]
        if report_in(tx, host_name(settings), settings.workers, unseen):
            tx.notify(CHANGED)
