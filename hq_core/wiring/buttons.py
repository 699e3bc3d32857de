"""What a tap on each kind of button runs."""

from collections.abc import Callable

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.retries import RETRY, retry
from hq_core.rules.actions.offers import tap_action
from hq_core.rules.actions.request import ACTION
from hq_core.rules.budgets.cool_down import PROVIDER_STOPPED, answer_trouble
from hq_core.rules.budgets.proposals import PROPOSAL, answer_proposal
from hq_core.rules.budgets.shortages import OUT_OF_MONEY, answer_shortage
from hq_core.rules.delivery.acceptance import LAST_ROUND, WAIVER, decide_last_round, decide_waiver
from hq_core.rules.delivery.cancel_undo import CALL_OFF, call_off
from hq_core.rules.delivery.merge_all import MERGE_ALL, tap_merge_all
from hq_core.rules.delivery.merges import MERGE, UNDO, tap_merge
from hq_core.rules.delivery.setbacks import GIVING_UP, decide_landings
from hq_core.rules.delivery.undos import (
    AFTER_UNDO,
    CONFIRM_UNDO,
    confirm_undo,
    decide_after_undo,
    tap_undo,
)
from hq_core.rules.forges.publication import PUBLISH, decide_publishing
from hq_core.rules.goals.proposals import PAUSE, answer_pause
from hq_core.rules.inbox.answers import PRODUCER_QUESTION, take_answer
from hq_core.rules.routines.lifecycle import ROUTINE, answer_routine
from hq_core.rules.team.incarnations import ROLE_QUESTION, tap_role_question
from hq_core.rules.team.rules import DROP_RULE, drop_tapped

# Takes the option's key, closes the question if that settles it, and may return a short reply.
Handler = Callable[[Tx, Question, str], str | None]

HANDLERS: dict[str, Handler] = {
    MERGE: tap_merge,
    MERGE_ALL: tap_merge_all,
    UNDO: tap_undo,
    CONFIRM_UNDO: confirm_undo,
    CALL_OFF: call_off,
    AFTER_UNDO: decide_after_undo,
    GIVING_UP: decide_landings,
    PUBLISH: decide_publishing,
    LAST_ROUND: decide_last_round,
    WAIVER: decide_waiver,
    RETRY: retry,
    PRODUCER_QUESTION: take_answer,
    ROLE_QUESTION: tap_role_question,
    ACTION: tap_action,
    OUT_OF_MONEY: answer_shortage,
    PROPOSAL: answer_proposal,
    PROVIDER_STOPPED: answer_trouble,
    PAUSE: answer_pause,
    ROUTINE: answer_routine,
    DROP_RULE: drop_tapped,
}


def press(tx: Tx, callback_data: str) -> str:
    """Returns what to show the owner for a moment."""
    token, _, number = callback_data.partition(":")
    question = tx.scalar(select(Question).filter_by(token=token))
    keys = {str(n): key for n, (key, _) in enumerate(question.options)} if question else {}
    if question is None or question.closed_at or number not in keys:
        return phrase(tx, "button-void")
    return choose(tx, question, keys[number])


def choose(tx: Tx, question: Question, key: str) -> str:
    return HANDLERS[question.kind](tx, question, key) or phrase(tx, "button-taken")
