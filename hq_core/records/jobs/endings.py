"""How a job that did not finish its work came to an end."""

from dataclasses import dataclass
from enum import StrEnum


class Cause(StrEnum):
    INTERRUPTED = "interrupted"  # a pause, a restart, no money, the provider: costs no retry
    EXHAUSTED = "exhausted"  # an incarnation used up its own budget
    FAILED = "failed"  # it crashed, hung or gave up
    OUTAGE = "outage"  # HQ's own set-up failed: a retry, and nobody's fault


@dataclass(frozen=True)
class Ending:
    cause: Cause
    reason: str


DIED = Ending(Cause.FAILED, "its worker died")
STOPPED = Ending(Cause.INTERRUPTED, "its worker was stopped")


class Ended(Exception):
    """Ends a run from inside its loop."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending
