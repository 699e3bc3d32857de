from hq_core.goals.proposals import PAUSE, answer_pause

TAPS = {PAUSE: answer_pause}
