"""Leading a new owner to a first surface, and then to a first request."""

from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.rules.chat.city import ask_for_city


def welcome(tx: Tx) -> str:
    surfaces = all_surfaces(tx)
    preferences.AWAITS_FIRST_SURFACE.set(tx, not surfaces)
    step = phrase(tx, "first-request", surface=surfaces[0].name) if surfaces else None
    parts = (phrase(tx, "welcome"), step or phrase(tx, "first-surface"), ask_for_city(tx))
    return "\n\n".join(filter(None, parts))


def continue_onboarding(tx: Tx) -> None:
    if preferences.AWAITS_FIRST_SURFACE.get(tx) and (surfaces := all_surfaces(tx)):
        preferences.AWAITS_FIRST_SURFACE.set(tx, False)
        say(tx, phrase(tx, "first-request", surface=surfaces[0].name), loud=False)
