"""The producer's replies: an answer to whoever asked, and a question to the owner."""

from collections.abc import Sequence

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Form, Question, QuestionKind
from hq_core.model.tasks import CLOSED, Comment, CommentKind, Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import QuestionData, ask, close_question, open_questions
from hq_core.records.inbox.notices import file_notice
from hq_core.records.tasks.records import add_comment, comments_of, record
from hq_core.records.tasks.transitions import Move
from hq_core.rules.steering.late_words import announce_late_words
from hq_core.rules.tasks.close import close
from hq_core.rules.tasks.silence import require_unasked

LABEL_CHARACTERS = 60


def answer(
    tx: Tx,
    task: Task,
    producer: Actor,
    text: str,
    *,
    quiet: bool = False,
    by_proposal: bool = False,
) -> None:
    """`by_proposal`: the owner has just had a proposal as their reply, so they need no other."""
    is_for_owner = task.origin in (Origin.OWNER, Origin.ROUTINE, Origin.EVENT)
    if quiet and is_for_owner and not by_proposal:
        require_unasked(tx, task)
    close(tx, task, Move.ANSWER, producer)
    add_comment(tx, task, producer, CommentKind.ANSWER, text)
    announce_late_words(tx, task, producer)
    if is_for_owner and not quiet:
        say(tx, text, task, form=Form.MARKDOWN)
    elif task.about_id:
        add_comment(tx, tx.get_one(Task, task.about_id), producer, CommentKind.ANSWER, text)


def ask_owner(tx: Tx, task: Task, producer: Actor, question: str, options: Sequence[str]) -> None:
    if task.state in CLOSED:
        raise Refused(f"{task.name} is {task.state}: ask about a task that is not closed.")
    if any(asked.kind is QuestionKind.PRODUCER for asked in open_questions(tx, task)):
        raise Refused(f"The owner has yet to answer your last question about {task.name}.")
    line = phrase(tx, "question", task=task.name, question=question)
    labels = {option: one_line(option, LABEL_CHARACTERS) for option in options}
    ask(tx, ProducerQuestion(question=question), line, labels, task)
    add_comment(tx, task, producer, CommentKind.OWNER_QUESTION, question)
    record(tx, task, producer, "asked the owner")


def exchanges_with_owner(tx: Tx, task: Task) -> list[Comment]:
    return [
        each
        for each in comments_of(tx, task)
        if each.kind is CommentKind.OWNER_QUESTION
        or (each.author, each.kind) == (OWNER.name, CommentKind.ANSWER)
    ]


class ProducerQuestion(QuestionData):
    kind = QuestionKind.PRODUCER
    question: str

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        take_answer(tx, question, key)


def take_answer(tx: Tx, question: Question, text: str) -> None:
    """The owner's answer, tapped or typed, always comes before the producer."""
    task = tx.get_one(Task, question.task_id)
    close_question(tx, question, text)
    add_comment(tx, task, OWNER, CommentKind.ANSWER, text)
    record(tx, task, OWNER, "answered the question")
    task.revision += 1
    if task.state not in (State.INBOX, State.REVIEW):
        asked = ProducerQuestion.of(question).question
        file_notice(tx, task, "owner_answered", question=asked, answer=text)
