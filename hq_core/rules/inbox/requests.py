"""Turns messages into tasks. Many take few more statements than one, so a backlog is quick."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.goals import Goal
from hq_core.model.tasks import Origin, State, Task
from hq_core.records.goals.message_goal import goal_for
from hq_core.records.inbox.words import store_words
from hq_core.records.tasks.records import draft_task, file_drafts
from hq_core.rules.chat.merge_buttons import take_task_to_change
from hq_core.rules.goals.transfers import move_task
from hq_core.rules.inbox.attachments import attach, held_until, hold_for_parts
from hq_core.rules.inbox.message_groups import Request
from hq_core.rules.inbox.revisions import add_words


def file_requests(
    tx: Tx, requests: Sequence[Request], about: Task | None = None, of_goal: int | None = None
) -> None:
    """Only the first request can continue an earlier part, be `about` a task, or reply to a
    message `of_goal` that has no task, such as a proposal.
    """
    if before := requests[0].before:
        _continue_request(tx, tx.get_one(Task, before.task_id), requests[0])
        requests = requests[1:]
    goal_of = cache(lambda text, topic_id, about: goal_for(tx, text, topic_id, about))
    tasks: list[Task] = []
    for request in requests:
        first, text = request.messages[0], request.comment
        about = take_task_to_change(tx, first.topic_id) if about is None else about
        goal_id = goal_of(text if "#" in text else "", first.topic_id, about)
        if of_goal and not (tasks or about or tx.get_one(Goal, of_goal).archived):
            goal_id = of_goal
        tasks.append(task := draft_task(tx, goal_id, Origin.OWNER, first.title))
        has_files = any(message.files for message in request.messages)
        task.not_before = held_until(
            tx, request.words[-1], tx.now, awaits_file=has_files, is_bare=request.is_bare
        )
        if about:
            task.about_id, task.priority = about.id, about.priority
            about.revision += 1
        about = None
    file_drafts(tx, OWNER, tasks)
    for task, request in zip(tasks, requests, strict=True):
        for words in request.words:
            store_words(tx, task, words)
    _attach_all(tx, requests)


def _continue_request(tx: Tx, task: Task, request: Request) -> None:
    first = request.messages[0]
    task = add_words(tx, task, request.words, first.title)
    _attach_all(tx, [request])
    hold_for_parts(tx, task)
    # The comment that follows a forward is the first part that can name a goal.
    is_free = task.state is State.INBOX and task.about_id is None
    if is_free and not request.is_commented and "#" in request.comment:
        goal_id = goal_for(tx, request.comment, first.topic_id, None)
        if goal_id != task.goal_id:
            with suppress(Refused):  # it is tied to its goal by now, and keeps the words there
                move_task(tx, task, tx.get_one(Goal, goal_id), OWNER)


def _attach_all(tx: Tx, requests: Sequence[Request]) -> None:
    tx.flush()
    for request in requests:
        for message, words in zip(request.messages, request.words, strict=True):
            attach(tx, words, message.files)
