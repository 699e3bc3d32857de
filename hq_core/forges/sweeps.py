from functools import partial

from hq_core.delivery.trying_again import recover
from hq_core.forges.behind_our_back import resume_publishing
from hq_core.forges.publishing import PUBLISH, not_published
from hq_core.forges.watching import POLL, poll_lost, start_polls

SWEEPS = [start_polls]
AFTER_DOWNTIME = [resume_publishing]
RECOVERIES = {POLL: poll_lost, PUBLISH: partial(recover, not_published)}
