"""Days and hours are the owner's. Until they name a time zone, it is the host's."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from tzlocal import get_localzone

from hq_core.chat.language import phrase
from hq_core.errors import Refused
from hq_core.storage.database import Tx
from hq_core.storage.preferences import preference, set_preference


def owner_zone(tx: Tx) -> tzinfo:
    name = preference(tx, "time_zone")
    return ZoneInfo(name) if name else get_localzone()


def owner_time(tx: Tx, moment: datetime | None = None) -> datetime:
    return (moment or tx.now).astimezone(owner_zone(tx))


def set_time_zone(tx: Tx, name: str) -> str:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if (zone := known.get(name.strip().replace(" ", "_").casefold())) is None:
        raise Refused(phrase(tx, "bad-zone", value=name))
    set_preference(tx, "time_zone", zone)
    return zone
