"""Days and hours are the owner's. Until they name a time zone, it is the host's."""

import re
import unicodedata
from datetime import datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from tzlocal import get_localzone

from hq_core.base.errors import Refused
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import LANGUAGES, phrase


def owner_zone(tx: Tx) -> tzinfo:
    name = preferences.TIME_ZONE.get(tx)
    return ZoneInfo(name) if name else get_localzone()


def owner_time(tx: Tx, moment: datetime | None = None) -> datetime:
    return (moment or tx.now).astimezone(owner_zone(tx))


def set_time_zone(tx: Tx, name: str) -> str:
    preferences.TIME_ZONE.set(tx, zone := require_zone(tx, name))
    preferences.AWAITS_CITY.set(tx, None)
    return zone


def require_zone(tx: Tx, name: str) -> str:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if (zone := known.get(name.strip().replace(" ", "_").casefold()) or find_zone(name)) is None:
        raise Refused(phrase(tx, "bad-zone", value=name))
    return zone


def find_zone(city: str) -> str | None:
    """Knows the cities that name a time zone, in each of the owner's languages."""
    return _cities().get(_plain(city))


@cache
def _cities() -> dict[str, str]:
    from babel import Locale
    from babel.core import get_global

    # The names of places leave out old aliases, such as Canada/Central.
    known = get_global("zone_territories").keys()
    zones = sorted(zone for zone in available_timezones() & known if not zone.startswith("Etc/"))
    cities = {zone.rpartition("/")[2]: zone for zone in zones}
    for code in LANGUAGES:
        named = Locale(code).time_zones
        cities |= {named[zone]["city"]: zone for zone in zones if "city" in named.get(zone, {})}
    return {_plain(city): zone for city, zone in cities.items()}


def _plain(name: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))
