from hq_core.delivery.acceptance import LAST_ROUND, WAIVER, decide_last_round, decide_waiver
from hq_core.delivery.calling_off import CALL_OFF, call_off
from hq_core.delivery.merge_all import MERGE_ALL, tap_merge_all
from hq_core.delivery.merging import MERGE, UNDO, tap_merge
from hq_core.delivery.sending_back import GIVING_UP, decide_landings
from hq_core.delivery.undoing import (
    AFTER_UNDO,
    CONFIRM_UNDO,
    confirm_undo,
    decide_after_undo,
    tap_undo,
)

TAPS = {
    LAST_ROUND: decide_last_round,
    WAIVER: decide_waiver,
    MERGE: tap_merge,
    MERGE_ALL: tap_merge_all,
    GIVING_UP: decide_landings,
    UNDO: tap_undo,
    CONFIRM_UNDO: confirm_undo,
    CALL_OFF: call_off,
    AFTER_UNDO: decide_after_undo,
}
