from hq_core.budgets.cool_down import PROVIDER_STOPPED, answer_trouble
from hq_core.budgets.proposals import PROPOSAL, answer_proposal
from hq_core.budgets.shortages import OUT_OF_MONEY, answer_shortage

TAPS = {OUT_OF_MONEY: answer_shortage, PROPOSAL: answer_proposal, PROVIDER_STOPPED: answer_trouble}
