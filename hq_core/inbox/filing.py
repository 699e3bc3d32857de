"""Where a message from the chat goes: to a new task, to one that exists, or to a question."""

from dataclasses import replace

from sqlalchemy import select

from hq_core.chat.language import phrase
from hq_core.chat.merge_buttons import take_task_to_change
from hq_core.chat.outbox import find_message
from hq_core.chat.questions import OPEN
from hq_core.chat.tables import Message, Question
from hq_core.goals.routing import goal_for
from hq_core.inbox.answers import PRODUCER_QUESTION, take_answer
from hq_core.inbox.attachments import attach, hold_for_parts
from hq_core.inbox.grouping import expects_more, part_before
from hq_core.inbox.incoming import Incoming
from hq_core.inbox.revisions import add_words, subject_of
from hq_core.inbox.tables import Attachment, Kind, Words
from hq_core.inbox.words import file_request, keep_words
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from hq_core.team.incarnations import ROLE_QUESTION, answer_role

TYPED_ANSWERS = {PRODUCER_QUESTION: take_answer, ROLE_QUESTION: answer_role}


def file_message(tx: Tx, new: Incoming) -> None:
    words = new.as_words()
    if before := part_before(tx, new):
        words.quote = "" if words.quote == before.quote else words.quote
        task = add_words(tx, tx.get_one(Task, before.task_id), words, new.title)
    elif new.reply_to:
        task = _file_reply(tx, new, new.reply_to, words)
    else:
        task = _file(tx, new, words, take_task_to_change(tx))
    attach(tx, words, new.files)
    if before or new.files or expects_more(words):
        hold_for_parts(tx, task)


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
    task = add_words(tx, tx.get_one(Task, old.task_id), words, new.title)
    attach(tx, words, files)
    if files:
        hold_for_parts(tx, task)
    return True


def task_of_message(tx: Tx, message_id: int) -> Task | None:
    """The message is the owner's or HQ's."""
    message = _words_in(tx, message_id) or find_message(tx, message_id)
    return tx.get(Task, message.task_id) if message and message.task_id else None


def _file(tx: Tx, new: Incoming, words: Words, about: Task | None) -> Task:
    # A forward is data, so what it says does not choose the goal.
    goal_id = goal_for(tx, "" if new.source else new.text, new.topic_id, about)
    return file_request(tx, goal_id, new.title, words, about)


def _file_reply(tx: Tx, new: Incoming, reply_to: int, words: Words) -> Task:
    take_task_to_change(tx)
    if (task := task_of_message(tx, reply_to)) is None:
        return _file(tx, new, words, None)
    if not new.source and (said := find_message(tx, reply_to)):
        if question := _question_in(tx, said):
            keep_words(tx, task, words)
            answer = new.with_links or new.text or phrase(tx, "answer-in-file", name=new.title)
            TYPED_ANSWERS[question.kind](tx, question, answer)
            return task
        is_transcript = tx.scalar(
            select(Attachment.id).filter_by(task_id=task.id, transcript_message_id=said.id)
        )
        if is_transcript and new.kind is Kind.WORDS and new.text:
            words.kind = Kind.CORRECTION
            return add_words(tx, task, words, new.title)
    return _file(tx, new, words, subject_of(tx, task))


def _words_in(tx: Tx, message_id: int) -> Words | None:
    versions = select(Words).filter_by(message_id=message_id)
    return tx.scalar(versions.order_by(Words.id.desc()).limit(1))


def _question_in(tx: Tx, message: Message) -> Question | None:
    """The board can show a question again, so its buttons tell which it is."""
    tokens = [data.partition(":")[0] for _, data in message.buttons]
    asked = select(Question).where(Question.token.in_(tokens), Question.kind.in_(TYPED_ANSWERS))
    return tx.scalar(asked.where(OPEN, Question.task_id == message.task_id).limit(1))
