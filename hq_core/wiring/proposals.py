"""The changes to HQ's set-up that the producer can propose."""

from pydantic import ConfigDict

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.records.chat.proposals import Proposal
from hq_core.records.chat.questions import QuestionData
from hq_core.records.jobs.endings import Ending
from hq_core.rules.budgets.proposals import BudgetProposal
from hq_core.rules.chat.city import ZoneProposal
from hq_core.rules.goals.proposals import GoalProposal, PauseProposal
from hq_core.rules.proposals.actions import ChannelProposal, CommentProposal, HookProposal
from hq_core.rules.proposals.away import AwayProposal
from hq_core.rules.proposals.connections import LookupProposal, McpProposal
from hq_core.rules.proposals.documents import DocumentProposal
from hq_core.rules.proposals.mail import MailProposal
from hq_core.rules.proposals.on_a_worker import WorkersProposal
from hq_core.rules.proposals.plans import PlanProposal, TaskProposal
from hq_core.rules.proposals.removal import RemovalProposal
from hq_core.rules.proposals.roles import HostProposal, ModelProposal, RoleProposal
from hq_core.rules.proposals.settings import SettingProposal
from hq_core.rules.proposals.skills import SkillProposal, WrittenSkillProposal
from hq_core.rules.routines.lifecycle import RoutineProposal
from hq_core.rules.surfaces.proposals import AddProposal, NewProposal, PublishProposal
from hq_core.rules.surfaces.recipes import RecipeProposal
from hq_core.wiring.names import by_name
from hq_core.wiring.source_proposal import SourceProposal

_LISTED: list[type[Proposal]] = [
    BudgetProposal,
    PauseProposal,
    AwayProposal,
    RoutineProposal,
    AddProposal,
    NewProposal,
    PublishProposal,
    RecipeProposal,
    ZoneProposal,
    MailProposal,
    CommentProposal,
    ChannelProposal,
    HookProposal,
    SettingProposal,
    GoalProposal,
    PlanProposal,
    TaskProposal,
    DocumentProposal,
    RoleProposal,
    ModelProposal,
    HostProposal,
    SkillProposal,
    WrittenSkillProposal,
    LookupProposal,
    McpProposal,
    SourceProposal,
    RemovalProposal,
]
PROPOSALS = by_name(_LISTED)


class ProposalQuestion(QuestionData):
    """A stored proposal of any kind."""

    model_config = ConfigDict(extra="allow")
    kind = QuestionKind.PROPOSAL
    change: str

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        PROPOSALS[self.change].of(question).tap(tx, question, key)


def tapped_proposal(tx: Tx, question_id: int) -> WorkersProposal:
    question = tx.get_one(Question, question_id)
    proposal = PROPOSALS[question.data["change"]].of(question)
    assert isinstance(proposal, WorkersProposal)
    return proposal


def proposal_lost(tx: Tx, question_id: int, ending: Ending) -> None:
    tapped_proposal(tx, question_id).failed(tx, ending.reason)
