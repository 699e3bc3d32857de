from hq_core.delivery.acceptance import LAST_ROUND, WAIVER, decide_last_round, decide_waiver
from hq_core.delivery.merging import MERGE, tap_merge

TAPS = {MERGE: tap_merge, LAST_ROUND: decide_last_round, WAIVER: decide_waiver}
