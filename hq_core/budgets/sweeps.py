from hq_core.budgets.cool_down import try_providers_again
from hq_core.budgets.ledger import settle_for_the_dead
from hq_core.budgets.shortages import lift_shortages

SWEEPS = [settle_for_the_dead, lift_shortages]
AFTER_DOWNTIME = [try_providers_again]
