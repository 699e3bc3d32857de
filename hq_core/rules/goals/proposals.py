"""What the producer may only put before the owner. Their tap does it."""

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import OPEN, QuestionData, ask, close_question
from hq_core.rules.steering.pauses import pause

YES, NO = "yes", "no"


def propose(tx: Tx, goal: Goal, data: QuestionData, line: str, yes: str) -> None:
    """The question is tied to no task, as closing that task would take the buttons away."""
    asked = tx.scalars(select(Question).where(Question.kind == data.kind, OPEN)).all()
    if data in map(data.of, asked):
        raise Refused("The owner already has this button: wait for their tap.")
    options = {YES: yes, NO: phrase(tx, "proposal-no")}
    question = ask(tx, data, line, options, holds=False)
    tx.get_one(Message, question.message_id).goal_id = goal.id


def propose_pause(tx: Tx, goal: Goal, why: str) -> None:
    line = phrase(tx, "pause-proposal", goal=goal.name, why=why)
    propose(tx, goal, PauseQuestion(goal=goal.id), line, phrase(tx, "pause-proposal-yes"))


class PauseQuestion(QuestionData):
    kind = QuestionKind.PAUSE_GOAL
    goal: int

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        close_question(tx, question, key)
        if key == YES:
            pause(tx, tx.get_one(Goal, self.goal))
