"""Every task as plain values."""

from collections import defaultdict
from typing import Any

from sqlalchemy import select, true

from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Words
from hq_core.model.tasks import Task, task_name
from hq_core.records.inbox.words import ATTACHED


def task_rows(tx: Tx, goal_id: int | None = None) -> list[dict[str, Any]]:
    in_goal = Task.goal_id == goal_id if goal_id else true()
    words: dict[int, list[str]] = defaultdict(list)
    said = select(Task.id, Task.about_id, ATTACHED, Words.text).join(
        Words, Words.task_id == Task.id
    )
    for task_id, about_id, attached, text in tx.execute(said.where(in_goal).order_by(Words.id)):
        words[task_id].append(text)
        if attached and about_id:
            words[about_id].append(text)
    columns = (
        Task.id,
        Task.state,
        Task.title,
        Task.role,
        Task.parent_id,
        Task.round,
        Task.priority,
    )
    return [
        {
            "id": task_name(number),
            "state": state.value,
            "title": title,
            "words": words.get(number, []),
            "role": role,
            "parent": parent and task_name(parent),
            "round": rounds,
            "priority": priority,
        }
        for number, state, title, role, parent, rounds, priority in tx.execute(
            select(*columns).where(in_goal).order_by(Task.id)
        )
    ]
