from hq_core.team.incarnations import ROLE_QUESTION, answer_role

TAPS = {ROLE_QUESTION: answer_role}
