from functools import partial

from hq_core.delivery.freeze import CHECK, check_lost, start_checks
from hq_core.delivery.merge_all import offer_merge_all
from hq_core.delivery.merging import MERGE, UNDO, held_up
from hq_core.delivery.moot_checks import end_moot_checks
from hq_core.delivery.operations import start_operations
from hq_core.delivery.trying_again import recover
from hq_core.delivery.undoing import undo_held_up

STEPS = [start_checks, start_operations]
SWEEPS = [offer_merge_all, end_moot_checks]
RECOVERIES = {
    CHECK: check_lost,
    MERGE: partial(recover, held_up),
    UNDO: partial(recover, undo_held_up),
}
