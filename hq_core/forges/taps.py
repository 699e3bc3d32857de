from hq_core.forges.publishing import PUBLISH, decide_publishing

TAPS = {PUBLISH: decide_publishing}
