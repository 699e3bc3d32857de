from hq_core.team.incarnations import ROLE_QUESTION, tap_role_question
from hq_core.team.rules import DROP_RULE, drop_tapped

TAPS = {ROLE_QUESTION: tap_role_question, DROP_RULE: drop_tapped}
