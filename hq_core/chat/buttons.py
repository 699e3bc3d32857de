"""A press of a button. Each subject lists its handlers by kind of question, as `TAPS`."""

from collections.abc import Callable

from sqlalchemy import select

from hq_core.chat.language import phrase
from hq_core.chat.tables import Question
from hq_core.storage.database import Tx
from hq_core.subjects import subject_modules

# Takes the option's key, closes the question if that settles it, and may return a short reply.
Handler = Callable[[Tx, Question, str], str | None]


def press(tx: Tx, callback_data: str) -> str:
    """Returns what to show the owner for a moment."""
    token, _, number = callback_data.partition(":")
    question = tx.scalar(select(Question).filter_by(token=token))
    keys = {str(n): key for n, (key, _) in enumerate(question.options)} if question else {}
    if question is None or question.closed_at or number not in keys:
        return phrase(tx, "button-void")
    return choose(tx, question, keys[number])


def choose(tx: Tx, question: Question, key: str) -> str:
    handlers: dict[str, Handler] = {}
    for module in subject_modules("taps"):
        handlers |= module.TAPS
    return handlers[question.kind](tx, question, key) or phrase(tx, "button-taken")
