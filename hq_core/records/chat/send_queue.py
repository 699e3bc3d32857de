"""The sender's bookkeeping: what is due, and what came of sending it."""

from datetime import timedelta

from sqlalchemy import ColumnElement, Text, cast, exists, or_, select
from sqlalchemy.orm import aliased

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message
from hq_core.model.goals import Goal
from hq_core.model.inbox import Words
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import OUTBOX, say

_EARLIER = aliased(Message)
_UNSENT_BEFORE = exists().where(
    _EARLIER.task_id == Message.task_id,
    _EARLIER.id < Message.id,
    _EARLIER.sent_version == 0,
    _EARLIER.form != Form.CARD,
    _EARLIER.not_before.is_(None),
)
NEEDS_A_TAP = Message.loud & (cast(Message.buttons, Text) != "[]") & Message.telegram_id.is_(None)
CARDS = Message.form == Form.CARD
# A task's file follows the text that announces it, and a button the files that it asks about.
FILES = Message.blob.is_not(None) & ~_UNSENT_BEFORE.where(_EARLIER.blob.is_(None))
_AWAITS_ITS_FILES = NEEDS_A_TAP & _UNSENT_BEFORE.where(_EARLIER.blob.is_not(None))
TEXT_MESSAGES = Message.blob.is_(None) & ~CARDS & ~_AWAITS_ITS_FILES
TRIES_IN_PLACE = 3
LONGEST_PAUSE_SECONDS = 300


def next_due(tx: Tx, among: ColumnElement[bool]) -> Message | None:
    on_time = or_(Message.not_before.is_(None), Message.not_before <= tx.now)
    unsent = select(Message).where(Message.sent_version < Message.version, on_time, among)
    return tx.scalar(unsent.order_by(Message.id).limit(1))


def topic_for(tx: Tx, message: Message) -> int | None:
    """The topic in which the owner asked, unless another goal has it; else the goal's own."""
    if message.topic_id or message.goal_id is None:
        return message.topic_id
    task = tx.get(Task, message.task_id) if message.task_id else None
    while task and task.parent_id:
        task = tx.get(Task, task.parent_id)
    said = select(Words.topic_id).where(Words.sent_at.is_not(None)).order_by(Words.id).limit(1)
    if task and (asked_in := tx.scalar(said.filter_by(task_id=task.id))):
        is_foreign = exists().where(Goal.topic_id == asked_in, Goal.id != message.goal_id)
        if not tx.scalar(select(is_foreign)):
            return asked_in
    return tx.get_one(Goal, message.goal_id).topic_id


def mark_piece_sent(tx: Tx, message_id: int, telegram_id: int) -> None:
    message = tx.get_one(Message, message_id)
    message.earlier_ids = [*(message.earlier_ids or ()), telegram_id]


def mark_sent(tx: Tx, message_id: int, version: int, telegram_id: int | None) -> None:
    message = tx.get_one(Message, message_id)
    if message.task_id and not message.sent_version:
        tx.notify(OUTBOX)  # what follows it may go now
    message.sent_version, message.telegram_id = version, telegram_id
    message.failures, message.not_before, message.refusal = 0, None, None


def mark_failed(tx: Tx, message_id: int) -> None:
    """A message keeps its place in the queue for a few tries, and then lets later ones pass."""
    message = tx.get_one(Message, message_id)
    message.failures += 1
    if (over := message.failures - TRIES_IN_PLACE) >= 0:
        message.not_before = tx.now + timedelta(seconds=min(2**over, LONGEST_PAUSE_SECONDS))
        tx.notify(OUTBOX)


def mark_deleted(tx: Tx, message_id: int, version: int) -> None:
    """The owner deleted the message. It is sent again only if it has buttons."""
    message = tx.get_one(Message, message_id)
    if message.buttons:
        message.telegram_id = message.earlier_ids = None
    else:
        message.sent_version = version


def mark_refused(tx: Tx, message_id: int, version: int, reason: str) -> None:
    message = tx.get_one(Message, message_id)
    message.sent_version, message.refusal = version, reason
    if message.file_name:
        task = tx.get(Task, message.task_id) if message.task_id else None
        say(tx, phrase(tx, "not-sent", name=message.file_name, reason=reason), task)
