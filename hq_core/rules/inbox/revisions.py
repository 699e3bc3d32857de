"""New words for a task that exists. They void a decision in flight, and reach the producer."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.plain_text import clipped
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Stage
from hq_core.model.inbox import Words
from hq_core.model.tasks import CLOSED, Origin, State, Task
from hq_core.records.chat.questions import open_questions
from hq_core.records.delivery.operations import operations_of, withdraw_operations
from hq_core.records.inbox.notices import file_notice
from hq_core.records.inbox.owner_input import OWNERS
from hq_core.records.inbox.words import file_request, store_words
from hq_core.records.tasks.graph import unclosed_children
from hq_core.records.tasks.records import record
from hq_core.records.tasks.transitions import Move, move

NOTICE = "words_changed"
NOTICE_CHARACTERS = 4000


def subject_of(tx: Tx, task: Task) -> Task:
    """A follow-up or a duplicate that was dealt with stands for the task that it was about."""
    met = {task.id}
    while task.state is State.DONE and not task.specified_at and task.about_id not in (None, *met):
        task = tx.get_one(Task, task.about_id)
        met.add(task.id)
    return task


def add_words(tx: Tx, task: Task, parts: Sequence[Words], title: str) -> Task:
    """Returns the task that took them: a new one about `task`, if it is too late for that one."""
    if task.state in CLOSED or _is_landing(tx, task):
        subject = subject_of(tx, task)
        _reconsider(tx, subject)
        return file_request(tx, task.goal_id, title, parts, subject)
    for words in parts:
        store_words(tx, task, words)
    record(tx, task, OWNER, "new words", parts[0].kind)
    owners = (words for words in parts if words.kind in OWNERS and not words.source)
    words_changed(tx, task, "\n".join(f"{w.kind}: {w.with_links or w.text}" for w in owners))
    return task


def words_changed(tx: Tx, task: Task, news: str = "") -> None:
    task.revision += 1
    if task.state is State.BACKLOG:
        move(tx, task, Move.RECALL, OWNER, "the words changed")
    for each in (task, *unclosed_children(tx, task)):
        _reconsider(tx, each)
    is_asking = any(question.holds for question in open_questions(tx, task))
    if task.state is State.INBOX or (task.state is State.REVIEW and not is_asking):
        return
    title = render(f"notices/{NOTICE}.md", task=task).partition("\n")[0]
    waiting = [notice for notice in notices_about(tx, task) if notice.title == title]
    notice = waiting[0] if waiting else file_notice(tx, task, NOTICE)
    notice.body = f"{notice.body}\n\n{clipped(news, NOTICE_CHARACTERS)}".strip()
    notice.revision += 1


def notices_about(tx: Tx, task: Task) -> list[Task]:
    waiting = select(Task).filter_by(about_id=task.id, origin=Origin.HQ, state=State.INBOX)
    return list(tx.scalars(waiting))


def _reconsider(tx: Tx, task: Task) -> None:
    if task.state is State.ACCEPTED and not _is_landing(tx, task):
        withdraw_operations(tx, task)
        move(tx, task, Move.RECONSIDER, OWNER, "the words changed")
        task.revision += 1


def _is_landing(tx: Tx, task: Task) -> bool:
    is_accepted = task.state is State.ACCEPTED
    return is_accepted and any(each.stage is Stage.ACTING for each in operations_of(tx, task))
