"""The owner's time zone, from the name of their city."""

from zoneinfo import ZoneInfo

from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.records.chat.time_zone import find_zone, require_zone, set_time_zone

LONGEST_NAME = 40


def ask_for_city(tx: Tx) -> str:
    """The question, unless the zone is known."""
    if preferences.TIME_ZONE.get(tx):
        return ""
    preferences.AWAITS_CITY.set(tx, True)
    return phrase(tx, "zone-question")


def answers_with_city(tx: Tx, text: str) -> bool:
    """A city that HQ does not know goes to the producer like any words, and it proposes a zone."""
    if len(text) > LONGEST_NAME or not preferences.AWAITS_CITY.get(tx):
        return False
    return find_zone(text) is not None


class ZoneProposal(Proposal):
    """Set the owner's time zone, as when they name their city. zone: such as Europe/Berlin."""

    called = "time_zone"
    zone: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        zone = require_zone(tx, self.zone)
        return phrase(
            tx, "zone-proposal", zone=zone, time=f"{tx.now.astimezone(ZoneInfo(zone)):%H:%M}"
        )

    def make(self, tx: Tx, goal: Goal) -> None:
        set_time_zone(tx, self.zone)
