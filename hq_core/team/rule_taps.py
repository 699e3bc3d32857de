from hq_core.team.rules import DROP_RULE, drop_tapped

TAPS = {DROP_RULE: drop_tapped}
