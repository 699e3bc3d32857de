"""What a check reports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum

from hq_core.base.errors import HQError


class Level(StrEnum):
    OK = "ok"
    ADVICE = "advice"  # could be better
    WARNING = "warning"  # HQ can work, but is not, or is at risk
    FAULT = "fault"  # some work cannot be done


@dataclass(frozen=True)
class Finding:
    level: Level
    subject: str
    what: str
    fix: str = ""


def failure(subject: str, error: HQError) -> Finding:
    """HQ's errors are written as the cause, a colon, and what to do."""
    cause, colon, fix = str(error).rpartition(": ")
    if not colon or "\n" in str(error):
        return Finding(Level.FAULT, subject, "It does not work.", str(error))
    return Finding(Level.FAULT, subject, f"{cause}.", fix)


def attempt(subject: str, check: Callable[[], str | Iterable[Finding]]) -> list[Finding]:
    """A check may return just the line that says all is well. One that fails stops no other."""
    found: list[Finding] = []
    try:
        result = check()
        found.extend([Finding(Level.OK, subject, result)] if isinstance(result, str) else result)
    except HQError as error:
        found.append(failure(subject, error))
    except OSError as error:
        found.append(Finding(Level.FAULT, subject, f"{error}.", "correct that path or its rights."))
    return found


def first_few(names: Iterable[str], most: int = 8) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most:,} more" if listed[most:] else "")
