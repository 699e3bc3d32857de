"""Filing the owner's words, unchanged."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import MESSAGE_CHARACTERS
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.inbox import Words
from hq_core.model.tasks import Origin, State, Task
from hq_core.records.tasks.records import file_task

# A follow-up that the producer has dealt with belongs to the task that it was about.
ATTACHED = (Task.state == State.DONE) & Task.specified_at.is_(None)


def file_words(tx: Tx, goal_id: int, text: str, about: Task | None = None) -> Task:
    if not text.strip():
        raise Refused("The message is empty: say what you want done.")
    if len(text) > MESSAGE_CHARACTERS:
        raise Refused(f"The message is over {MESSAGE_CHARACTERS:,} characters: send it as a file.")
    return file_request(tx, goal_id, text.strip(), [Words(text=text)], about)


def file_request(
    tx: Tx, goal_id: int, title: str, parts: Sequence[Words], about: Task | None
) -> Task:
    task = file_task(tx, goal_id, Origin.OWNER, OWNER, title, about=about)
    for words in parts:
        store_words(tx, task, words)
    if about:
        about.revision += 1
    return task


def store_words(tx: Tx, task: Task, words: Words) -> None:
    words.task_id, words.at = task.id, tx.now
    tx.add(words)


def words_of(tx: Tx, task: Task) -> Sequence[Words]:
    said = select(Words).where(Words.task_id.in_(with_attached(tx, task)), Words.text != "")
    return tx.scalars(said.order_by(Words.id)).all()


def with_attached(tx: Tx, task: Task) -> list[int]:
    return [task.id, *tx.scalars(select(Task.id).where(Task.about_id == task.id, ATTACHED))]
