from hq_core.routines.away import end_absence
from hq_core.routines.turns import file_turns

SWEEPS = [end_absence, file_turns]
