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
UNWANTED = Ending(Cause.INTERRUPTED, "nothing waits for it any more")


def ending_named(state: str, reason: str) -> Ending | None:
    """None for the state of a run that finished its work."""
    return Ending(Cause(state), reason) if state in tuple(Cause) else None


class Ended(Exception):
    """Ends a run from inside its loop."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending
