"""The owner's absence, when they mention it in words."""

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal
from hq_core.records.goals.dates import future_moment, spoken_time
from hq_core.records.routines.away import go_away


class AwayProposal(Proposal):
    """The owner will be away: HQ starts nothing by itself, and sums up on their return. until: the
    ISO date on which they are back. To end it early, they send /away off."""

    called = "away"
    may_go_stale = True  # "tomorrow" is another day by tomorrow
    replaces_earlier = True
    until: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        return phrase(tx, "away-proposal", until=spoken_time(tx, future_moment(tx, self.until)))

    def make(self, tx: Tx, goal: Goal) -> None:
        go_away(tx, future_moment(tx, self.until))
