"""What a tap on each kind of button runs."""

from collections.abc import Sequence
from inspect import isabstract

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData
from hq_core.records.chat.secret_requests import LateSecretQuestion
from hq_core.records.tasks.retries import RetryQuestion
from hq_core.rules.actions.offers import ActionQuestion
from hq_core.rules.budgets.cool_down import ProviderQuestion
from hq_core.rules.budgets.shortages import ShortageQuestion
from hq_core.rules.delivery.acceptance import LastRoundQuestion, WaiverQuestion
from hq_core.rules.delivery.cancel_undo import CallOffQuestion
from hq_core.rules.delivery.merge_all import MergeAllQuestion
from hq_core.rules.delivery.merge_in_order import InOrderQuestion
from hq_core.rules.delivery.merge_line import MergeQuestion
from hq_core.rules.delivery.publication import PublishQuestion
from hq_core.rules.delivery.setbacks import FailedLandingsQuestion
from hq_core.rules.delivery.undos import AfterUndoQuestion, ConfirmUndoQuestion, UndoQuestion
from hq_core.rules.inbox.answers import ProducerQuestion
from hq_core.rules.mcp.calls import CallQuestion
from hq_core.rules.mcp.tool_changes import ToolsQuestion
from hq_core.rules.surfaces.access import AccessQuestion
from hq_core.rules.team.ask_first import HireQuestion
from hq_core.rules.team.incarnations import RoleQuestion
from hq_core.rules.team.rules import DropRuleQuestion
from hq_core.rules.team.sites import SiteQuestion
from hq_core.wiring.proposals import ProposalQuestion

QUESTIONS: list[type[QuestionData]] = [
    MergeQuestion,
    MergeAllQuestion,
    InOrderQuestion,
    UndoQuestion,
    ConfirmUndoQuestion,
    CallOffQuestion,
    AfterUndoQuestion,
    FailedLandingsQuestion,
    PublishQuestion,
    LastRoundQuestion,
    WaiverQuestion,
    RetryQuestion,
    ProducerQuestion,
    RoleQuestion,
    ActionQuestion,
    CallQuestion,
    ToolsQuestion,
    ShortageQuestion,
    ProviderQuestion,
    ProposalQuestion,
    AccessQuestion,
    HireQuestion,
    DropRuleQuestion,
    SiteQuestion,
    LateSecretQuestion,
]


def by_kind(questions: Sequence[type[QuestionData]]) -> dict[QuestionKind, type[QuestionData]]:
    for kind in QuestionKind:
        if sum(each.kind is kind and not isabstract(each) for each in questions) != 1:
            raise TypeError(f"QUESTIONS must list one class with a `tap` for {kind!r}.")
    return {each.kind: each for each in questions}


_BY_KIND = by_kind(QUESTIONS)


def press(tx: Tx, callback_data: str) -> str:
    """Returns what to show the owner for a moment."""
    token, _, number = callback_data.partition(":")
    question = tx.scalar(select(Question).filter_by(token=token))
    keys = {str(n): key for n, (key, _) in enumerate(question.options)} if question else {}
    if question is None or question.closed_at or number not in keys:
        return phrase(tx, "button-void")
    return choose(tx, question, keys[number])


def choose(tx: Tx, question: Question, key: str) -> str:
    data = _BY_KIND[question.kind].of(question)
    return data.tap(tx, question, key) or phrase(tx, "button-taken")
