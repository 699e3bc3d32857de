"""Whatever HQ says is a row, written in the transaction that gave it something to say."""

from collections.abc import Sequence

from sqlalchemy import any_, literal, select

from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message
from hq_core.model.tasks import Task
from hq_core.records.chat.source_label import labelled
from hq_core.records.chat.topics import current_topic

OUTBOX = "hq_outbox"

Buttons = Sequence[tuple[str, str]]


def say(
    tx: Tx,
    text: str,
    task: Task | None = None,
    *,
    form: Form = Form.TEXT,
    buttons: Buttons = (),
    loud: bool = True,
    file_name: str | None = None,
    blob: str | None = None,
    goal_id: int | None = None,
) -> Message:
    message = Message(
        task_id=task.id if task else None,
        goal_id=task.goal_id if task else goal_id,
        topic_id=current_topic(),
        form=form,
        text=labelled(tx, task, text, "\n\n") if form is Form.MARKDOWN else text,
        buttons=[list(button) for button in buttons],
        loud=loud,
        file_name=file_name,
        blob=blob,
        created_at=tx.now,
    )
    tx.add(message)
    tx.flush()
    tx.notify(OUTBOX)
    return message


def show_picture(
    tx: Tx, caption: str, name: str, picture: bytes, goal_id: int | None = None
) -> None:
    blob = store_blob(tx, picture)
    say(tx, caption, form=Form.PHOTO, file_name=name, blob=blob, loud=False, goal_id=goal_id)


def edit(tx: Tx, message: Message, text: str, buttons: Buttons = ()) -> None:
    pairs = [list(button) for button in buttons]
    if (text, pairs) != (message.text, message.buttons):
        message.text, message.buttons = text, pairs
        message.version += 1
        tx.notify(OUTBOX)


def find_message(tx: Tx, telegram_id: int) -> Message | None:
    newest = select(Message).order_by(Message.id.desc())
    in_pieces = Message.earlier_ids.is_not(None), literal(telegram_id) == any_(Message.earlier_ids)
    whole = tx.scalar(newest.filter_by(telegram_id=telegram_id))
    return whole or tx.scalar(newest.where(*in_pieces))
