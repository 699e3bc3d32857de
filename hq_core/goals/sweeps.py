from hq_core.goals.deferring import recall_due
from hq_core.goals.replies import return_replies

SWEEPS = [return_replies, recall_due]
