from hq_core.delivery.freeze import CHECK, check_lost, start_checks
from hq_core.delivery.merging import MERGE, merge_lost
from hq_core.delivery.operations import start_operations

STEPS = [start_checks, start_operations]
RECOVERIES = {CHECK: check_lost, MERGE: merge_lost}
