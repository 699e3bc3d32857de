"""Doing one job under its lease, and clearing up after one whose worker died."""

import faulthandler
import fcntl
import hashlib
import os
import socket
import threading
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import structlog
from sqlalchemy import Select, select

from hq_core.base import limits
from hq_core.base.errors import HQError, Superseded, Unavailable
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.jobs import Job, JobKind, Queue
from hq_core.records.jobs import leases
from hq_core.records.jobs.endings import DIED, STOPPED, Cause, Ending
from hq_core.records.jobs.recovery import isolated_recovery
from hq_core.wiring.jobs import abandon
from workers.base.descendants import end_descendants
from workers.base.job_context import JobContext, Runner
from workers.processes.watchdog import Watchdog
from workers.sandbox.disk import is_disk_full, is_for_lack_of_space
from workers.sandbox.scratch import remove

BEAT_SECONDS = 2
RESTARTED = Ending(Cause.INTERRUPTED, "HQ was restarted")

log = structlog.get_logger()


def host_name(settings: Settings) -> str:
    return f"{socket.gethostname()}-{hashlib.sha256(bytes(settings.home)).hexdigest()[:6]}"


def jobs_with_folders(settings: Settings) -> list[int]:
    names = [path.name for path in settings.home.glob("scratch/*")]
    return [int(name) for name in names if name.isdigit()]


def jobs_left_by_last_start(db: Database, settings: Settings) -> list[int]:
    """One whose folder was lost gets an empty one, so that nobody waits for its lease to end."""
    scratch = _scratch_folder(settings)
    with db.read() as tx, suppress(OSError):
        for job in tx.scalars(_held_here(settings)):
            (scratch / str(job.id)).mkdir(mode=0o700, exist_ok=True)
    return jobs_with_folders(settings)


def _scratch_folder(settings: Settings) -> Path:
    (folder := settings.home / "scratch").mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _held_here(settings: Settings) -> Select[Job]:
    return select(Job).where(leases.HELD, Job.host == host_name(settings))


class JobRunner:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        runners: Mapping[JobKind, Runner],
        from_before: Container[int] = (),
    ) -> None:
        """The jobs `from_before` this start of HQ were interrupted. Any other lost its worker."""
        self._db, self._settings, self._from_before = db, settings, from_before
        self._runners = runners
        self._scratch = _scratch_folder(settings)
        self._current: JobContext | None = None

    def perform(self, job_id: int) -> None:
        if is_disk_full(self._settings):
            # An unclaimed job is sent again, and its retries are not used up meanwhile.
            log.error("the disk is full, so jobs wait", disk=str(self._settings.home))
            time.sleep(BEAT_SECONDS)
            return
        with suppress(Superseded), ExitStack() as stack:
            with self._db.write_unlocked() as tx:
                if (job := leases.claim(tx, job_id, host_name(self._settings))) is None:
                    return
                # The folder is there before the claim commits, so a successor always finds it.
                folder = stack.enter_context(self._folder(job_id))
            with self._holding(job, folder) as context:
                log.info("started")
                self._runners[job.kind].run(context)

    def leave(self) -> None:
        """An agent stores its work and ends, a check is cut short, and an effect is finished."""
        if context := self._current:
            context.leaving.set()
            if context.job.queue in (Queue.CHECKS, Queue.MEDIA):
                end_descendants()

    def clear_leftovers(self) -> None:
        for job_id in jobs_with_folders(self._settings):
            with suppress(Superseded), self._folder(job_id) as folder:
                with self._db.read() as tx:
                    if not (job := tx.scalar(_held_here(self._settings).filter_by(id=job_id))):
                        continue
                    alike = tx.scalars(_held_here(self._settings).filter_by(pid=job.pid)).all()
                # A run makes its tapped call as a job inside its own, and that one has no folder.
                inner = [each for each in alike if not (self._scratch / str(each.id)).exists()]
                ending = RESTARTED if job_id in self._from_before else DIED
                for each in (*inner, job):
                    with self._holding(each, folder) as context:
                        self._abandon(context, ending)

    @contextmanager
    def _folder(self, job_id: int) -> Iterator[Path]:
        """Locks the job's folder. Raises `Superseded` when another process has it."""
        folder, lock = self._scratch / str(job_id), self._scratch / f"{job_id}.lock"
        with lock.open("w") as held:
            try:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Superseded("Another process has this job.") from None
            folder.mkdir(mode=0o700, exist_ok=True)
            try:
                yield folder
            except Unavailable:
                # Postgres is away or the disk is full: the folder stays, for `clear_leftovers`.
                lock.unlink(missing_ok=True)
                raise
            remove(folder)
            lock.unlink(missing_ok=True)

    @contextmanager
    def _holding(self, job: Job, folder: Path) -> Iterator[JobContext]:
        self._current = context = JobContext(self._db, self._settings, job, folder)
        done = threading.Event()
        watchdog = Watchdog(job.kind)
        beat = threading.Thread(target=self._beat, args=(context, watchdog, done), daemon=True)
        beat.start()
        try:
            with structlog.contextvars.bound_contextvars(job=job.label):
                try:
                    yield context
                except Superseded:
                    log.info("superseded")
                except Exception as failure:
                    end_descendants()
                    self._abandon(context, _ending(context, failure))
        finally:
            self._current = None
            done.set()
            beat.join()

    def _abandon(self, context: JobContext, ending: Ending) -> None:
        log.warning("abandoned", reason=ending.reason)
        if salvage := self._runners[context.job.kind].salvage:
            _salvage_once_there_is_room(context, salvage)
        with suppress(Superseded), context.write() as tx, isolated_recovery(tx, context.job.label):
            abandon(tx, context.job, ending)

    def _beat(self, context: JobContext, watchdog: Watchdog, done: threading.Event) -> None:
        has_lease = True
        while not done.wait(BEAT_SECONDS):
            with suppress(Unavailable), self._db.write_unlocked() as tx:
                has_lease = leases.renew(tx, context.job.id)
            if not has_lease and not done.is_set():
                context.leaving.set()
                end_descendants()
            if watchdog.is_hung(has_lease=has_lease):
                log.error("a job hung, so its worker ends", job=context.job.label)
                faulthandler.dump_traceback(2)
                os._exit(1)  # A successor saves the work in the job's folder.


def _salvage_once_there_is_room(context: JobContext, salvage: Callable[[JobContext], None]) -> None:
    """The wait has an end, as the job's own folder may be what fills the disk."""
    deadline = time.monotonic() + limits.SALVAGE_TIME.total_seconds()
    while True:
        try:
            salvage(context)
            return
        except Exception as failure:
            if time.monotonic() >= deadline or not is_for_lack_of_space(failure, context.settings):
                log.warning("nothing was salvaged", cause=str(failure))
                return
        if context.leaving.wait(BEAT_SECONDS):
            raise Unavailable("The disk is full, so the job's files wait for the next worker.")


def _ending(context: JobContext, failure: Exception) -> Ending:
    if context.leaving.is_set():
        return STOPPED
    if not isinstance(failure, HQError | OSError):
        log.exception("failed")
    return Ending(Cause.OUTAGE, one_line(str(failure) or type(failure).__name__, 400))
