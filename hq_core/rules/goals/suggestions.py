"""What a producer may propose unasked: nothing that the owner has declined, and little at once."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, func, select

from hq_core.base.errors import Refused
from hq_core.base.limits import SUGGESTIONS
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.team import Run
from hq_core.records.chat.proposals import NO, Proposal
from hq_core.records.chat.questions import OPEN
from hq_core.records.goals.outlooks import looks_ahead
from hq_core.records.inbox.handed_words import owners_items

STEM_LETTERS = 5
SAME_WORDS = 0.75  # the share of their words that two wordings of one suggestion have in common

_OF_GOAL = (Question.kind == QuestionKind.PROPOSAL) & (
    Question.data["goal_id"].as_integer() == bindparam("goal")
)
_NEWEST = select(Question).where(_OF_GOAL).order_by(Question.id.desc())
_DECLINED = _NEWEST.where(Question.answer == NO)
_NOT_TAKEN = _NEWEST.where(OPEN | (Question.answer == NO))


def not_taken(tx: Tx, goal_id: int, *, unanswered: bool) -> Sequence[Question]:
    """The goal's declined proposals, and perhaps the `unanswered` too, newest first."""
    return tx.scalars(_NOT_TAKEN if unanswered else _DECLINED, {"goal": goal_id}).all()


def suggestions_in(proposal: Mapping[str, Any]) -> list[str]:
    """Each task of a stored proposal, or else its kind with its values."""
    values = (str(v) for name, v in proposal.items() if v and name not in ("change", "goal_id"))
    return proposal.get("tasks") or [f"{proposal['change']}: {', '.join(values)}"]


def require_fresh(tx: Tx, tact: Run, proposal: Proposal) -> None:
    """A tact that has the owner's words may propose anything, as they may have asked for it."""
    if owners_items(tx, tact):
        return
    is_outlook = looks_ahead(tx, tact)
    made = select(func.count()).where(_OF_GOAL, Question.asked_at >= tact.hired_at)
    if is_outlook and (tx.scalar(made, {"goal": tact.goal_id}) or 0) >= SUGGESTIONS:
        raise Refused(f"{SUGGESTIONS} suggestions are the most: close the item with `answer`.")
    new = suggestions_in(proposal.model_dump(mode="json"))
    for earlier in not_taken(tx, tact.goal_id, unanswered=is_outlook):
        if any(_is_same(one, other) for one in new for other in suggestions_in(earlier.data)):
            fate = "has declined" if earlier.closed_at else "has yet to answer"
            raise Refused(f"The owner {fate} this, so leave it out: {earlier.line}")


def _is_same(one: str, other: str) -> bool:
    a, b = ({w[:STEM_LETTERS] for w in re.findall(r"\w+", t.casefold())} for t in (one, other))
    return len(a & b) >= SAME_WORDS * len(a | b)
