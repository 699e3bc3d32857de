"""The changes to HQ's set-up that the producer can propose."""

from pydantic import ConfigDict

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.records.chat.proposals import Proposal
from hq_core.records.chat.questions import QuestionData
from hq_core.rules.budgets.proposals import BudgetProposal
from hq_core.rules.chat.city import ZoneProposal
from hq_core.rules.goals.proposals import PauseProposal
from hq_core.rules.routines.lifecycle import RoutineProposal
from hq_core.rules.surfaces.proposals import AddProposal, NewProposal, PublishProposal
from hq_core.rules.surfaces.recipes import RecipeProposal

_LISTED: list[type[Proposal]] = [
    BudgetProposal,
    PauseProposal,
    RoutineProposal,
    AddProposal,
    NewProposal,
    PublishProposal,
    RecipeProposal,
    ZoneProposal,
]
PROPOSALS = {each.called: each for each in _LISTED}
if len(PROPOSALS) != len(_LISTED):
    raise TypeError("Two kinds of proposal have the same `called`.")


class ProposalQuestion(QuestionData):
    """A stored proposal of any kind."""

    model_config = ConfigDict(extra="allow")
    kind = QuestionKind.PROPOSAL
    change: str

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        PROPOSALS[self.change].of(question).tap(tx, question, key)
