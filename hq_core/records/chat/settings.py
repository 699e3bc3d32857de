"""The owner's settings, as `/settings` and `hq settings` both show and change them."""

import re
from datetime import time

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import LANGUAGES, phrase
from hq_core.records.chat.time_zone import owner_time, owner_zone, set_time_zone

OFF = "off"
AUTO = "auto"
DIGEST_AT = "09:00"


def current_settings(tx: Tx) -> dict[str, str]:
    return {
        "language": preferences.LANGUAGE.get(tx) or AUTO,
        "zone": str(owner_zone(tx)),
        "quiet": preferences.QUIET_HOURS.get(tx) or OFF,
        "digest": preferences.DIGEST_AT.get(tx) or DIGEST_AT,
    }


def change_setting(tx: Tx, name: str, value: str) -> None:
    value = value.strip().lower()
    match name.lower():
        case "language" if value in (*LANGUAGES, AUTO):
            preferences.LANGUAGE.set(tx, None if value == AUTO else value)
        case "language":
            raise Refused(phrase(tx, "bad-language", value=value))
        case "zone":
            set_time_zone(tx, value)
        case "quiet":
            preferences.QUIET_HOURS.set(tx, OFF if value == OFF else _hours(tx, value))
        case "digest":
            preferences.DIGEST_AT.set(tx, OFF if value == OFF else _clock_time(tx, value))
        case _:
            raise Refused(phrase(tx, "bad-setting", value=name))


def is_quiet_hour(tx: Tx) -> bool:
    if (hours := preferences.QUIET_HOURS.get(tx) or OFF) == OFF:
        return False
    start, end = (time.fromisoformat(part) for part in hours.split("-"))
    now = owner_time(tx).time()
    return start <= now < end if start < end else not end <= now < start


def digest_time(tx: Tx) -> time | None:
    at = preferences.DIGEST_AT.get(tx) or DIGEST_AT
    return None if at == OFF else time.fromisoformat(at)


def _hours(tx: Tx, value: str) -> str:
    ends = [_clock_time(tx, part) for part in re.split(r"[-–—]", value)]
    if len(ends) != 2 or ends[0] == ends[1]:
        raise Refused(phrase(tx, "bad-hours", value=value))
    return "-".join(ends)


def _clock_time(tx: Tx, value: str) -> str:
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]|24)(?:[:.]([0-5][0-9]))?", value.strip())):
        raise Refused(phrase(tx, "bad-time", value=value))
    return f"{int(found[1]) % 24:02}:{found[2] or '00'}"
