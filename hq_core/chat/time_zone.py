"""Days and hours are the owner's."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from hq_core.errors import Refused
from hq_core.storage.database import Tx
from hq_core.storage.preferences import preference, set_preference


def owner_zone(tx: Tx) -> tzinfo:
    name = preference(tx, "time_zone")
    return ZoneInfo(name) if name else UTC


def owner_time(tx: Tx, moment: datetime | None = None) -> datetime:
    return (moment or tx.now).astimezone(owner_zone(tx))


def set_time_zone(tx: Tx, name: str) -> str:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if (zone := known.get(name.strip().replace(" ", "_").casefold())) is None:
        raise Refused(f"{name!r} is not a time zone: use a name such as Europe/Berlin.")
    set_preference(tx, "time_zone", zone)
    return zone
