from hq_core.actions.offers import tap_action
from hq_core.actions.request import ACTION

TAPS = {ACTION: tap_action}
