from hq_core.routines.keeping import ROUTINE, answer_routine

TAPS = {ROUTINE: answer_routine}
