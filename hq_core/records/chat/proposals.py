"""A proposal: one change to HQ's set-up, shown exactly, and made only by the owner's tap."""

from abc import abstractmethod
from typing import ClassVar

from pydantic import computed_field
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN, QuestionData, ask, close_question

YES, NO = "yes", "no"


class Proposal(QuestionData):
    """One kind of change, which hq_core/wiring/proposals.py lists.

    The producer knows a kind by its `called`, and is told its fields and its docstring on demand.
    """

    kind = QuestionKind.PROPOSAL
    called: ClassVar[str]
    button: ClassVar[str] = "proposal-yes"  # the phrase on the button that makes the change
    goal_id: int  # the goal that proposes it; HQ fills this in

    @computed_field
    def change(self) -> str:
        return self.called

    @abstractmethod
    def shown(self, tx: Tx, goal: Goal) -> str:
        """All that will change, in the owner's language. Refuses what could not be made."""

    @abstractmethod
    def make(self, tx: Tx, goal: Goal) -> str | None:
        """Calls the use case that the command calls, and may return a text for the owner.

        A refusal undoes the tap and leaves the buttons. Slow work goes to a job.
        """

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        if key == YES and (result := self.make(tx, tx.get_one(Goal, self.goal_id))):
            say(tx, result, loud=False, goal_id=self.goal_id)
        close_question(tx, question, key)


def propose(tx: Tx, proposal: Proposal, preface: str = "") -> Question:
    """The question is tied to no task, as closing that task would take the buttons away."""
    line = proposal.shown(tx, tx.get_one(Goal, proposal.goal_id))
    waiting = select(Question.data).where(Question.kind == QuestionKind.PROPOSAL, OPEN)
    if proposal.model_dump(mode="json") in tx.scalars(waiting):
        raise Refused("The owner already has this button: wait for their tap.")
    options = {YES: phrase(tx, proposal.button), NO: phrase(tx, "proposal-no")}
    question = ask(tx, proposal, f"{preface}\n{line}" if preface else line, options, holds=False)
    tx.get_one(Message, question.message_id).goal_id = proposal.goal_id
    return question
