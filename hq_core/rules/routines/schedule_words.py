"""A schedule as a person would say it: "on weekdays at 09:00"."""

from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from typing import TYPE_CHECKING

from hq_core.records.chat.language import phrase_in

if TYPE_CHECKING:
    from cronsim import CronSim

WEEK, MONTH, YEAR = set(range(1, 8)), set(range(1, 32)), set(range(1, 13))
NAMED_DAYS = {"every-day": WEEK, "weekdays": {1, 2, 3, 4, 5}, "weekends": {6, 7}}
SHORTEST_RANGE = 4


def schedule_in_words(code: str, cron: str, now: datetime) -> str:
    from cronsim import CronSim

    turns = CronSim(cron, now)
    parts = [_days(code, turns), _times(code, min(turns.minutes), sorted(turns.hours))]
    if parts[0] == phrase_in(code, "schedule-every-day") and _step(sorted(turns.hours)):
        del parts[0]
    if turns.months != YEAR:
        months = (phrase_in(code, "schedule-month", month=each) for each in sorted(turns.months))
        parts.append(phrase_in(code, "schedule-months", months=_listed(code, months)))
    return " ".join(parts)


def _times(code: str, minute: int, hours: list[int]) -> str:
    times = [f"{hour:02}:{minute:02}" for hour in hours]
    if step := _step(hours):
        return phrase_in(code, "schedule-hours", step=step, first=times[0], last=times[-1])
    return phrase_in(code, "schedule-times", times=_listed(code, times))


def _step(hours: list[int]) -> int | None:
    """The gap between the hours, if they are many and even enough to be said as a range."""
    steps = {later - earlier for earlier, later in pairwise(hours)}
    return steps.pop() if len(hours) >= SHORTEST_RANGE and len(steps) == 1 else None


def _days(code: str, turns: "CronSim") -> str:
    """In cron, a day must fit both fields if either begins with a star, and otherwise one."""
    any_date, any_weekday = turns.days >= MONTH, _every_week(turns) == WEEK
    if (any_date and any_weekday) or (not turns.day_and and (any_date or any_weekday)):
        return phrase_in(code, "schedule-every-day")
    if any_date or any_weekday:
        return _weekdays(code, turns) if any_date else _dates(code, turns)
    key = "schedule-both" if turns.day_and else "schedule-either"
    return phrase_in(code, key, dates=_dates(code, turns), weekdays=_weekdays(code, turns))


def _every_week(turns: "CronSim") -> set[int]:
    """Monday is 1. Cron has both 0 and 7 for Sunday."""
    return {day or 7 for day in turns.weekdays if isinstance(day, int)}


def _weekdays(code: str, turns: "CronSim") -> str:
    days, parts = _every_week(turns), []
    if name := next((name for name, named in NAMED_DAYS.items() if named == days), None):
        parts.append(phrase_in(code, f"schedule-{name}"))
    elif days:
        names = (phrase_in(code, "schedule-weekday", day=day) for day in sorted(days))
        parts.append(phrase_in(code, "schedule-each-week", days=_listed(code, names)))
    for day, nth in sorted(each for each in turns.weekdays if isinstance(each, tuple)):
        parts.append(phrase_in(code, "schedule-nth-weekday", day=day or 7, nth=nth))
    return _listed(code, parts)


def _dates(code: str, turns: "CronSim") -> str:
    numbers = [phrase_in(code, "schedule-date", day=day) for day in sorted(turns.days & MONTH)]
    if len(numbers) >= SHORTEST_RANGE and max(turns.days) - min(turns.days & MONTH) < len(numbers):
        parts = [phrase_in(code, "schedule-date-range", first=numbers[0], last=numbers[-1])]
    else:
        parts = [phrase_in(code, "schedule-dates", dates=_listed(code, numbers))] if numbers else []
    last = {turns.LAST: "schedule-last-day", turns.LAST_WEEKDAY: "schedule-last-weekday"}
    parts += [phrase_in(code, key) for day, key in last.items() if day in turns.days]
    return _listed(code, parts)


def _listed(code: str, parts: Iterable[str]) -> str:
    *first, last = parts
    return phrase_in(code, "schedule-and", first=", ".join(first), last=last) if first else last
