"""A task in one line: what it is, and what it waits for."""

from dataclasses import dataclass
from datetime import datetime

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task, task_name
from hq_core.records.chat.language import phrase, role_in_words
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.goals.dates import spoken_time
from hq_core.views.tasks.waits_for import Wait


@dataclass(frozen=True)
class Card:
    id: str
    title: str
    state: str
    role: str | None
    priority: int
    parent: str | None
    since: datetime
    waits: str = ""


def card_of(task: Task, waits: str = "") -> Card:
    parent = task_name(task.parent_id) if task.parent_id else None
    return Card(
        task.name, task.title, task.state, task.role, task.priority, parent, task.moved_at, waits
    )


def in_words(tx: Tx, wait: Wait | None) -> str:
    if wait is None:
        return ""
    until = ""
    if wait.until:
        moment = owner_time(tx, wait.until)
        is_today = moment.date() == owner_time(tx).date()
        until = f"{moment:%H:%M}" if is_today else spoken_time(tx, moment)
    who = role_in_words(tx, wait.who)
    return phrase(tx, wait.key, who=who, what=wait.what, said=wait.said, until=until)
