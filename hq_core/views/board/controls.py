"""How a page answers a question."""

from dataclasses import dataclass

from hq_core.model.chat import Question, QuestionKind
from hq_core.records.chat.questions import FROM_AGENTS, buttons_of
from hq_core.rules.chat.merge_buttons import CHANGES, DETAILS


@dataclass(frozen=True)
class Controls:
    token: str
    buttons: list[tuple[str, str]]  # each label, and what a tap in the chat would send
    takes_words: bool
    is_merge: bool


def controls_of(question: Question) -> Controls:
    """The review page is itself the details, and has its own place to ask for changes."""
    is_merge = question.kind is QuestionKind.MERGE
    buttons = [
        button
        for (key, _), button in zip(question.options, buttons_of(question), strict=True)
        if not (is_merge and key in (DETAILS, CHANGES))
    ]
    return Controls(question.token, buttons, question.kind in FROM_AGENTS, is_merge)
