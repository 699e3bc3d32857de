from hq_core.team.incarnations import ROLE_QUESTION, answer_role
from hq_core.team.rules import DROP_RULE, drop_tapped

TAPS = {ROLE_QUESTION: answer_role, DROP_RULE: drop_tapped}
