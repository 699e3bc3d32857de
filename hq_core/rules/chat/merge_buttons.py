"""The two buttons beside Merge."""

from datetime import datetime, timedelta

from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Question
from hq_core.model.tasks import CLOSED, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.topics import current_topic
from hq_core.rules.chat.details import show_details

DETAILS = "details"
CHANGES = "changes"
TIME_TO_WRITE = timedelta(minutes=5)


def extra_options(tx: Tx) -> dict[str, str]:
    return {DETAILS: phrase(tx, "details"), CHANGES: phrase(tx, "ask-for-changes")}


def tap_extra(tx: Tx, question: Question, key: str) -> str:
    """Handles Details and Changes. Neither closes the question, so the Merge button stays."""
    task = tx.get_one(Task, question.task_id)
    if key == DETAILS:
        show_details(tx, task)
        return phrase(tx, "details")
    say(tx, phrase(tx, "what-to-change", task=task.name), task, form=Form.PROMPT, loud=False)
    until = (tx.now + TIME_TO_WRITE).isoformat()
    preferences.TO_CHANGE.set(tx, {"task": task.id, "topic": current_topic(), "until": until})
    return phrase(tx, "what-to-change", task=task.name)


def take_task_to_change(tx: Tx, topic_id: int | None) -> Task | None:
    """The next message in the tap's topic is about its task, also when it is not a reply."""
    asked = preferences.TO_CHANGE.get(tx)
    if not asked or asked["topic"] != topic_id:
        return None
    preferences.TO_CHANGE.set(tx, None)
    task = tx.get_one(Task, asked["task"])
    is_wanted = tx.now <= datetime.fromisoformat(asked["until"]) and task.state not in CLOSED
    return task if is_wanted else None
