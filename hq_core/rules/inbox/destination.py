"""Where a message from the chat goes: to a new task, to one that exists, or to a question."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from hq_core.base.limits import TITLE_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.inbox import Attachment, Kind, Words
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import find_message
from hq_core.records.chat.questions import OPEN
from hq_core.records.inbox.incoming import Incoming
from hq_core.records.inbox.words import store_words
from hq_core.rules.chat.merge_buttons import take_task_to_change
from hq_core.rules.inbox.answers import take_answer
from hq_core.rules.inbox.attachments import attach, hold_for_parts
from hq_core.rules.inbox.message_groups import Request, expects_more, requests_in
from hq_core.rules.inbox.requests import file_requests
from hq_core.rules.inbox.revisions import add_words, subject_of
from hq_core.rules.team.incarnations import answer_role

TYPED_ANSWERS = {QuestionKind.PRODUCER: take_answer, QuestionKind.ROLE: answer_role}


def file_messages(tx: Tx, messages: Sequence[Incoming]) -> None:
    """A reply starts a new run, as it may be to a message of the run before."""
    runs: list[list[Request]] = []
    for request in requests_in(tx, messages):
        if request.messages[0].reply_to or not runs:
            runs.append([])
        runs[-1].append(request)
    for run in runs:
        if (reply_to := run[0].messages[0].reply_to) and not run[0].before:
            _file_reply(tx, run, reply_to)
        else:
            file_requests(tx, run)


def file_edit(tx: Tx, new: Incoming) -> bool:
    """False if the message was never filed. Telegram also reports edits that change nothing."""
    if (old := _words_in(tx, new.message_id)) is None:
        return False
    known = select(Attachment.unique_id).join(Words).where(Words.message_id == new.message_id)
    fetched = set(tx.scalars(known))
    files = [file for file in new.files if file.unique_id not in fetched]
    is_same = (old.text, old.with_links) == (new.text, new.with_links)
    # A live location is edited every few seconds, and a poll at each vote.
    if (is_same and not files) or new.kind is Kind.SHARED:
        return True
    words = replace(new, kind=Kind.EDIT, album=None, quote="").as_words()
    words.sent_at = None
    task = add_words(tx, tx.get_one(Task, old.task_id), [words], new.title)
    if not task.specified_at and task.title == one_line(old.text.strip(), TITLE_CHARACTERS):
        task.title = one_line(new.title, TITLE_CHARACTERS)
    attach(tx, words, files)
    if files:
        hold_for_parts(tx, task)
    return True


def task_of_message(tx: Tx, message_id: int) -> Task | None:
    """The task that a message belongs to, whether the owner or HQ sent it."""
    message = _message_by_id(tx, message_id)
    return tx.get(Task, message.task_id) if message and message.task_id else None


def _file_reply(tx: Tx, run: Sequence[Request], reply_to: int) -> None:
    (new, *messages), (words, *more) = run[0].messages, run[0].words
    take_task_to_change(tx, new.topic_id)
    replied = _message_by_id(tx, reply_to)
    task = tx.get(Task, replied.task_id) if replied and replied.task_id else None
    said = replied if isinstance(replied, Message) and not new.source else None
    if not (task and said and (taker := _take_reply(tx, task, said, new, words))):
        of_goal = said.goal_id if said and not task else None
        file_requests(tx, run, task and subject_of(tx, task), of_goal)
        return
    attach(tx, words, new.files)
    if new.files or expects_more(words):
        hold_for_parts(tx, taker)
    rest = Request(words, is_commented=True, messages=messages, words=more)
    if others := [request for request in (rest, *run[1:]) if request.messages]:
        file_requests(tx, others)


def _take_reply(tx: Tx, task: Task, said: Message, new: Incoming, words: Words) -> Task | None:
    """Returns the task that took the reply as an answer or a correction, if one did."""
    if question := _question_in(tx, said):
        store_words(tx, task, words)
        answer = new.with_links or new.text or phrase(tx, "answer-in-file", name=new.title)
        TYPED_ANSWERS[question.kind](tx, question, answer)
        return task
    transcript = select(Attachment.id).filter_by(task_id=task.id, transcript_message_id=said.id)
    if new.kind is Kind.WORDS and new.text and tx.scalar(transcript):
        words.kind = Kind.CORRECTION
        return add_words(tx, task, [words], new.title)
    return None


def _message_by_id(tx: Tx, message_id: int) -> Words | Message | None:
    return _words_in(tx, message_id) or find_message(tx, message_id)


def _words_in(tx: Tx, message_id: int) -> Words | None:
    versions = select(Words).filter_by(message_id=message_id)
    return tx.scalar(versions.order_by(Words.id.desc()).limit(1))


def _question_in(tx: Tx, message: Message) -> Question | None:
    """The board can show a question again, and a reply to either copy answers it."""
    asked = select(Question).filter_by(task_id=message.task_id, line=message.text)
    return tx.scalar(asked.where(OPEN, Question.kind.in_(TYPED_ANSWERS)).limit(1))
