"""Whatever the owner is asked or told about an event's work starts with the source's name."""

from hq_core.base.storage.database import Tx
from hq_core.model.sources import EventSource
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase


def labelled(tx: Tx, task: Task | None, text: str, separator: str = " · ") -> str:
    if task is None or task.source_id is None:
        return text
    label = phrase(tx, "source-label", name=tx.get_one(EventSource, task.source_id).name)
    return label + separator + text.removeprefix(label + separator)
