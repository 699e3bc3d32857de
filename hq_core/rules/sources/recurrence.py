"""A key that comes again after its fix was merged reopens the matter."""

from datetime import timedelta

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation
from hq_core.model.sources import OutsideEvent
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.delivery.merge_records import standing_merges
from hq_core.records.tasks.graph import children_of

# A fix may be merged long before it is deployed. So a return that was dismissed counts again.
AGAIN_AFTER = timedelta(days=1)


def work_on(tx: Tx, event: OutsideEvent) -> Task:
    """The task that deals with an event: its own item, or the one that this is attached to."""
    task, passed = tx.get_one(Task, event.task_id), set()
    while task.about_id and task.specified_at is None and task.id not in passed:
        passed.add(task.id)
        task = tx.get_one(Task, task.about_id)
    return task


def fix_to_reopen(tx: Tx, last: OutsideEvent) -> Task | None:
    """The merged work that has not stopped this key from coming, unless HQ is on it already."""
    item, work = tx.get_one(Task, last.task_id), work_on(tx, last)
    if item.state not in CLOSED or work.state not in CLOSED:
        return None
    turns = select(OutsideEvent).filter_by(source_id=last.source_id, key=last.key)
    for turn in tx.scalars(turns.order_by(OutsideEvent.turn.desc())).all():
        work = work_on(tx, turn)
        if merges_under(tx, work):
            is_news = work.moved_at > last.at or last.turn == 0 or tx.now - last.at > AGAIN_AFTER
            return work if is_news and work.state is State.DONE else None
    return None


def merges_under(tx: Tx, task: Task) -> list[Operation]:
    """The merges that stand, of a task and of its parts."""
    parts = [merge for part in children_of(tx, task) for merge in merges_under(tx, part)]
    return [*standing_merges(tx, task), *parts]
