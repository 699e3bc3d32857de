"""Leading a new owner to a first surface, and then to a first request."""

from hq_core.base.storage.database import Tx
from hq_core.base.storage.preferences import preference, set_preference
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.surfaces import all_surfaces

AWAITS_SURFACE = "awaits_first_surface"


def welcome(tx: Tx) -> str:
    surfaces = all_surfaces(tx)
    set_preference(tx, AWAITS_SURFACE, not surfaces)
    step = phrase(tx, "first-request", surface=surfaces[0].name) if surfaces else None
    return f"{phrase(tx, 'welcome')}\n\n{step or phrase(tx, 'first-surface')}"


def continue_onboarding(tx: Tx) -> None:
    if preference(tx, AWAITS_SURFACE) and (surfaces := all_surfaces(tx)):
        set_preference(tx, AWAITS_SURFACE, False)
        say(tx, phrase(tx, "first-request", surface=surfaces[0].name), loud=False)
