"""The two buttons beside Merge."""

from datetime import datetime, timedelta

from hq_core.chat.details import show_details
from hq_core.chat.language import phrase
from hq_core.chat.outbox import say
from hq_core.chat.tables import Form, Question
from hq_core.storage.database import Tx
from hq_core.storage.preferences import preference, set_preference
from hq_core.tasks.tables import Task

DETAILS = "details"
CHANGES = "changes"
TIME_TO_WRITE = timedelta(minutes=5)


def EXTRA_OPTIONS(tx: Tx) -> dict[str, str]:
    return {DETAILS: phrase(tx, "details"), CHANGES: phrase(tx, "ask-for-changes")}


def tap_extra(tx: Tx, question: Question, key: str) -> str:
    """Neither closes the question, so Merge stays."""
    task = tx.get_one(Task, question.task_id)
    if key == DETAILS:
        show_details(tx, task)
        return phrase(tx, "details")
    say(tx, phrase(tx, "what-to-change", task=task.name), task, form=Form.PROMPT, loud=False)
    set_preference(tx, "to_change", [task.id, (tx.now + TIME_TO_WRITE).isoformat()])
    return phrase(tx, "what-to-change", task=task.name)


def take_task_to_change(tx: Tx) -> Task | None:
    """The message that follows the tap is about its task, also when it is not sent as a reply."""
    if not (asked := preference(tx, "to_change")):
        return None
    set_preference(tx, "to_change", None)
    task_id, until = asked
    return tx.get(Task, task_id) if tx.now <= datetime.fromisoformat(until) else None
