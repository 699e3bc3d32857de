"""What a job is given, and what does it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database, Tx
from hq_core.model.jobs import Job
from hq_core.records.jobs.leases import hold, release


@dataclass(frozen=True)
class JobContext:
    db: Database
    settings: Settings
    job: Job
    scratch: Path  # removed when the job ends
    # Set when the worker is asked to stop, or the lease is lost.
    leaving: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def write(self, *, wake: bool = True) -> Iterator[Tx]:
        """Refused once the job has been superseded."""
        with self.db.write(wake=wake) as tx:
            hold(tx, self.job.id)
            yield tx

    def require_wanted(self) -> None:
        """A command that a stop has killed says nothing about the work, so nothing is recorded."""
        if self.leaving.is_set():
            raise Unavailable("It was cut short, as its worker was stopped.")

    @contextmanager
    def finish(self) -> Iterator[Tx]:
        """The write that records the job's result, and so ends it."""
        with self.write() as tx:
            yield tx
            release(tx, self.job.id)


@dataclass(frozen=True)
class Runner:
    run: Callable[[JobContext], None]
    salvage: Callable[[JobContext], None] | None = None  # saves what a failed job's folder holds
