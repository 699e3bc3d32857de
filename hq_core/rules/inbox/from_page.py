"""Words that the owner types on a page. They go where a reply in the chat would go."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import clipped
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Question
from hq_core.model.inbox import Words
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import OPEN
from hq_core.records.inbox.words import file_request, store_words
from hq_core.rules.inbox.destination import TYPED_ANSWERS
from hq_core.rules.inbox.revisions import subject_of

ECHO_CHARACTERS = 3000


def ask_for_changes(tx: Tx, task: Task, remarks: Sequence[Words]) -> str:
    """A remark quotes its line, as an agent wrote that and it must not pass for the owner's."""
    if not (remarks := [each for each in remarks if each.text.strip()]):
        raise Refused(phrase(tx, "act-empty"))
    # After a quote, words about the whole change would seem to be about that line.
    remarks = sorted(remarks, key=lambda each: bool(each.quote))
    about = subject_of(tx, task)
    request = file_request(tx, about.goal_id, remarks[0].text.strip(), remarks, about)
    request.priority = about.priority
    lines = ["\n".join([*each.quote.splitlines()[:1], each.text]) for each in remarks]
    _echo(tx, about, "act-changes-sent", "\n\n".join(lines))
    return phrase(tx, "act-changes-asked", task=about.name)


def answer_in_words(tx: Tx, token: str, text: str) -> str:
    asked = select(Question).filter_by(token=token).where(OPEN, Question.kind.in_(TYPED_ANSWERS))
    if (question := tx.scalar(asked)) is None:
        raise Refused(phrase(tx, "button-void"))
    if not text.strip():
        raise Refused(phrase(tx, "act-empty"))
    task = tx.get_one(Task, question.task_id)
    store_words(tx, task, Words(text=text))
    TYPED_ANSWERS[question.kind](tx, question, text)
    _echo(tx, task, "act-answered", text)
    return phrase(tx, "button-taken")


def _echo(tx: Tx, task: Task, key: str, text: str) -> None:
    """The chat stays a whole account of what the owner said."""
    heading = phrase(tx, key, task=task.name)
    say(tx, f"{heading}\n{clipped(text, ECHO_CHARACTERS)}", task, loud=False)
