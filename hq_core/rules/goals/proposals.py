"""What the producer may only put before the owner. Their tap does it."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import OPEN, ask, close_question
from hq_core.rules.steering.pauses import pause

PAUSE = "pause goal"
YES, NO = "yes", "no"


def propose(tx: Tx, goal: Goal, kind: str, line: str, yes: str, data: Mapping[str, Any]) -> None:
    """It is tied to no task, as closing that would take the buttons away."""
    data = {**data, "goal": goal.id}
    if data in tx.scalars(select(Question.data).where(Question.kind == kind, OPEN)).all():
        raise Refused("The owner already has this button: wait for their tap.")
    options = {YES: yes, NO: phrase(tx, "proposal-no")}
    question = ask(tx, kind, line, options, data=data, holds=False)
    tx.get_one(Message, question.message_id).goal_id = goal.id


def propose_pause(tx: Tx, goal: Goal, why: str) -> None:
    line = phrase(tx, "pause-proposal", goal=goal.name, why=why)
    propose(tx, goal, PAUSE, line, phrase(tx, "pause-proposal-yes"), {})


def answer_pause(tx: Tx, question: Question, key: str) -> None:
    close_question(tx, question, key)
    if key == YES:
        pause(tx, tx.get_one(Goal, question.data["goal"]))
