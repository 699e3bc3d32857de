"""A proposal: one change to HQ's set-up, shown exactly, and made only by the owner's tap."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from pydantic import computed_field
from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import printable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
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
    may_go_stale: ClassVar[bool] = False  # its line says what it replaces, and that can change
    replaces_earlier: ClassVar[bool] = False  # of its kind and goal, if that still waits
    filled_by_hq: ClassVar[tuple[str, ...]] = ("goal_id",)
    goal_id: int  # the goal that proposes it

    @classmethod
    def own_fields(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in cls.filled_by_hq]

    @computed_field
    def change(self) -> str:
        return self.called

    @abstractmethod
    def shown(self, tx: Tx, goal: Goal) -> str:
        """All that will change, in the owner's language. Refuses what could not be made."""

    def prepare(self, tx: Tx, settings: Settings, goal: Goal) -> None:
        """Runs in the producer's tool, for checks that need a worker's settings."""

    @abstractmethod
    def make(self, tx: Tx, goal: Goal) -> str | None:
        """Calls the use case that the command calls, and may return a text for the owner.

        A refusal undoes the tap and leaves the buttons. Slow work goes to a job.
        """

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        goal = tx.get_one(Goal, self.goal_id)
        if key == YES and self.may_go_stale and not question.line.endswith(self.shown(tx, goal)):
            close_question(tx, question)
            propose(tx, self, phrase(tx, "proposal-outdated"))
            return
        if key == YES and (result := self.make(tx, goal)):
            say(tx, result, loud=False, goal_id=self.goal_id)
        close_question(tx, question, key)


def propose(tx: Tx, proposal: Proposal, preface: str = "") -> Question:
    """The question is tied to no task, as closing that task would take the buttons away."""
    line = proposal.shown(tx, tx.get_one(Goal, proposal.goal_id))
    data = proposal.model_dump(mode="json")
    for each in tx.scalars(select(Question).filter_by(kind=proposal.kind).where(OPEN)).all():
        if each.data == data:
            raise Refused("The owner already has this button: wait for their tap.")
        is_alike = all(each.data.get(key) == data[key] for key in ("change", "goal_id"))
        if is_alike and proposal.replaces_earlier:
            close_question(tx, each)
    options = {YES: phrase(tx, proposal.button), NO: phrase(tx, "proposal-no")}
    line = f"{preface}\n{line}" if preface else line
    return ask(tx, proposal, line, options, holds=False, goal_id=proposal.goal_id)


@contextmanager
def dry_run(tx: Tx) -> Iterator[None]:
    """Undoes what is done in it, so that `shown` can ask the use case itself if it would refuse."""
    with tx.begin_nested() as savepoint:
        yield
        tx.flush()
        savepoint.rollback()


def whole(value: str) -> str:
    """A value on one line and uncut, which a phrase does not promise."""
    return printable(value).replace("\n", " ⏎ ")


def quoted(text: str) -> str:
    """A long text, of which no line can pass for HQ's own."""
    return "\n".join(f"│ {line}".rstrip() for line in printable(text).strip().splitlines())
