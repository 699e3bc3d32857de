"""What the producer may only propose for its goal."""

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.rules.steering.pauses import pause


class PauseProposal(Proposal):
    """Pause this goal. why: one sentence for the owner."""

    called = "pause"
    button = "pause-proposal-yes"
    why: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        return phrase(tx, "pause-proposal", goal=goal.name, why=self.why)

    def make(self, tx: Tx, goal: Goal) -> None:
        pause(tx, goal)
