"""Days and hours are the owner's. Until they name a time zone, it is the host's."""

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from tzlocal import get_localzone

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase


def owner_zone(tx: Tx) -> tzinfo:
    name = preferences.TIME_ZONE.get(tx)
    return ZoneInfo(name) if name else get_localzone()


def owner_time(tx: Tx, moment: datetime | None = None) -> datetime:
    return (moment or tx.now).astimezone(owner_zone(tx))


def set_time_zone(tx: Tx, name: str) -> str:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if (zone := known.get(name.strip().replace(" ", "_").casefold())) is None:
        raise Refused(phrase(tx, "bad-zone", value=name))
    preferences.TIME_ZONE.set(tx, zone)
    return zone
