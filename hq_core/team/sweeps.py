from hq_core.team.hiring import hire
from hq_core.team.incarnations import end_incarnation
from hq_core.team.runs import INCARNATION, TACT
from hq_core.team.tacts import end_tact, start_tacts

STEPS = [start_tacts, hire]
RECOVERIES = {TACT: end_tact, INCARNATION: end_incarnation}
