"""What an outlook may suggest: a few things, and none that the owner has had before."""

import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select

from hq_core.base.errors import Refused
from hq_core.base.limits import SUGGESTIONS
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.team import Run
from hq_core.records.chat.proposals import NO, Proposal
from hq_core.records.chat.questions import OPEN

STEM_LETTERS = 5
SAME_WORDS = 0.75  # the share of their words that two wordings of one task have in common


def not_taken(tx: Tx, goal_id: int) -> Sequence[Question]:
    """The goal's proposals that the owner has declined or not yet answered, newest first."""
    asked = select(Question).where(*_of_goal(goal_id), OPEN | (Question.answer == NO))
    return tx.scalars(asked.order_by(Question.id.desc())).all()


def require_fresh(tx: Tx, tact: Run, proposal: Proposal) -> None:
    made = select(func.count()).where(*_of_goal(tact.goal_id), Question.asked_at >= tact.hired_at)
    if (tx.scalar(made) or 0) >= SUGGESTIONS:
        raise Refused(f"{SUGGESTIONS} suggestions are the most: close the item with `answer`.")
    new = proposal.model_dump(mode="json")
    for earlier in not_taken(tx, tact.goal_id):
        pairs = ((a, b) for a in new.get("tasks", ()) for b in earlier.data.get("tasks", ()))
        if earlier.data == new or any(_is_same(*pair) for pair in pairs):
            fate = "has declined" if earlier.closed_at else "has yet to answer"
            raise Refused(f"The owner {fate} this, so leave it out: {earlier.line}")


def _of_goal(goal_id: int) -> list[ColumnElement[bool]]:
    is_own = Question.data["goal_id"].as_integer() == goal_id
    return [Question.kind == QuestionKind.PROPOSAL, is_own]


def _is_same(one: str, other: str) -> bool:
    a, b = ({w[:STEM_LETTERS] for w in re.findall(r"\w+", t.casefold())} for t in (one, other))
    return len(a & b) >= SAME_WORDS * len(a | b)
