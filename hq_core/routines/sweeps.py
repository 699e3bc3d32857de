from hq_core.routines.away import follow_absence
from hq_core.routines.turns import file_turns

SWEEPS = [follow_absence, file_turns]
