"""The owner's words reach a role also when the producer revises first and folds afterwards."""

from hq_core.base.storage.database import Tx
from hq_core.model.actors import Actor
from hq_core.model.steering import Level
from hq_core.model.tasks import Origin, State, Task
from hq_core.records.tasks.graph import with_parts
from hq_core.rules.steering.revisions import announce_revision, is_heard, last_revision


def announce_late_words(tx: Tx, item: Task, producer: Actor) -> None:
    """Call it when `item` has been closed, and so attached to the task that it is about.

    A role hears the owner's words only once they are attached. They come with the revision if that
    is still unheard, and otherwise in a new one of the same level.
    """
    if item.origin is not Origin.OWNER or item.about_id is None:
        return
    for task in with_parts(tx, tx.get_one(Task, item.about_id)):
        is_revised = task.specified_at is not None and task.specified_at > item.created_at
        if task.state is State.WORKING and is_revised:
            last = last_revision(tx, task)
            if last is None or is_heard(tx, last):
                announce_revision(tx, task, producer, (), last.level if last else Level.AMBER)
