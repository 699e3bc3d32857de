"""Dates as the owner and the producer write them, in the owner's time zone."""

import re
from datetime import date, datetime, time, timedelta

from hq_core.base.errors import Refused
from hq_core.base.limits import FARTHEST_DATE
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import LANGUAGES, language, phrase
from hq_core.records.chat.time_zone import owner_time, owner_zone

MORNING, DAY_END = time(9), time(23, 59)

_LEAD_IN = re.compile(r"^(until|till|for|in|до|на|через)\s+")
_SPAN = re.compile(r"([0-9]{1,4})\s*(?:(d|days?|д|дн[яей]+|день)|w|weeks?|н|недел[яюиь])")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<clock>[t ].+)?")
_DAY_FIRST = re.compile(r"(?P<day>[0-9]{1,2})[. ](?P<month>\w+)\.?(?:[. ](?P<year>[0-9]{4}))?")
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]+) (?P<day>[0-9]{1,2})(?:,? (?P<year>[0-9]{4}))?")


def future_moment(tx: Tx, text: str, at: time = MORNING) -> datetime:
    """Parses a moment in the future. A day that is given with no time gets the time `at`."""
    shown, now = one_line(text, 60), owner_time(tx)
    try:
        moment = _read(_LEAD_IN.sub("", shown.lower()), now.date(), at)
    except (ValueError, OverflowError):
        example = f"{now + timedelta(days=7):%Y-%m-%d}"
        raise Refused(phrase(tx, "date-unclear", text=repr(shown), example=example)) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=owner_zone(tx))
    if not tx.now < moment <= tx.now + FARTHEST_DATE:
        raise Refused(phrase(tx, "date-out-of-range", text=shown, now=local_text(tx, tx.now)))
    return moment


def local_text(tx: Tx, moment: datetime) -> str:
    return f"{owner_time(tx, moment):%Y-%m-%d %H:%M}"


def spoken_time(tx: Tx, moment: datetime) -> str:
    """For the owner: "Mon 11 March at 09:00". The terminal and the agents get `local_text`."""
    from babel.dates import format_datetime

    local = owner_time(tx, moment).replace(tzinfo=None)
    key = "moment-this-year" if local.year == owner_time(tx).year else "moment-other-year"
    return format_datetime(local, phrase(tx, key), locale=language(tx))


def _read(text: str, today: date, at: time) -> datetime:
    if (iso := _ISO.fullmatch(text)) and iso["clock"]:
        return datetime.fromisoformat(text.upper())
    return datetime.combine(date.fromisoformat(text) if iso else _day(text, today), at)


def _day(text: str, today: date) -> date:
    from babel.dates import get_day_names, get_month_names

    if text in ("tomorrow", "завтра"):
        return today + timedelta(days=1)
    if span := _SPAN.fullmatch(text):
        return today + timedelta(days=int(span[1]) * (1 if span[2] else 7))
    if named := _DAY_FIRST.fullmatch(text) or _MONTH_FIRST.fullmatch(text):
        months = [dict(get_month_names(locale=code)) for code in LANGUAGES]
        month = (
            int(named["month"]) if named["month"].isdigit() else _match_name(named["month"], months)
        )
        day = int(named["day"])
        year = int(named["year"] or today.year + ((month, day) < (today.month, today.day)))
        return date(year, month, day)
    weekday = _match_name(text, [dict(get_day_names(locale=code)) for code in LANGUAGES])
    return today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)


def _match_name(word: str, languages: list[dict[int, str]]) -> int:
    """Finds a name in a list. It may be cut short, or have another ending, as Russian cases do."""
    for number, name in (pair for names in languages for pair in names.items()):
        stem = name.lower().rstrip("аея")
        is_inflected = not word.isascii() and word.startswith(stem) and len(word) <= len(stem) + 1
        if is_inflected or (len(word) >= 3 and name.lower().startswith(word)):
            return number
    raise ValueError(word)
