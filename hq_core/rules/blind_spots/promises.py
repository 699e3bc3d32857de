"""What has been promised to someone by a date, and the task that keeps it."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import PROMISE_CHARACTERS, PROMISES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.blind_spots import Promise, Spot
from hq_core.model.tasks import State, Task
from hq_core.records.goals.dates import local_text
from hq_core.records.tasks.transitions import Move
from hq_core.rules.blind_spots.findings import Found, new_finding
from hq_core.rules.goals.results import last_move

# A promise is watched for this long after its date.
WATCHED = timedelta(days=30)


def record_promise(tx: Tx, goal_id: int, text: str, due: datetime, task: Task | None) -> None:
    """Records a promise. The same text a second time changes its date or its task."""
    text = one_line(text, PROMISE_CHARACTERS + 1)
    if len(text) > PROMISE_CHARACTERS:
        raise Refused(f"A promise has at most {PROMISE_CHARACTERS} characters: shorten it.")
    promise = tx.scalar(select(Promise).filter_by(goal_id=goal_id, text=text))
    if promise is None and len(unkept_promises(tx, goal_id)) >= PROMISES:
        raise Refused(f"This goal has {PROMISES} unkept promises, which is the most: keep some.")
    promise = promise or Promise(goal_id=goal_id, text=text)
    promise.due, promise.task_id = due, task.id if task else promise.task_id
    tx.add(promise)


def unkept_promises(tx: Tx, goal_id: int) -> list[tuple[Promise, Task | None]]:
    """The promises not yet kept, each with the task that will keep it, if there is one."""
    watched = (
        select(Promise, Task)
        .outerjoin(Task, Task.id == Promise.task_id)
        .where(Promise.goal_id == goal_id, Promise.due > tx.now - WATCHED)
        .order_by(Promise.due, Promise.id)
    )
    keepers = [(promise, _fulfilling_task(tx, task)) for promise, task in tx.execute(watched).all()]
    return [(each, task) for each, task in keepers if not task or task.state is not State.DONE]


def walk_promises(tx: Tx, goal_id: int) -> Iterator[Found]:
    for promise, task in unkept_promises(tx, goal_id):
        which = f"{promise.id} {promise.due.timestamp():.0f} {promise.task_id}"
        values = {"text": promise.text, "due": local_text(tx, promise.due), "keeper": task}
        if promise.due < tx.now:
            yield new_finding(Spot.PROMISES, "overdue", which, None, **values)
        elif task is None:
            yield new_finding(Spot.PROMISES, "ownerless", which, None, **values)


def _fulfilling_task(tx: Tx, task: Task | None) -> Task | None:
    """The task that keeps a promise.

    An item that was only answered keeps none, and one that was folded passes it to the surviving
    task.
    """
    met = set()
    while task and task.state is State.DONE and not task.specified_at:
        is_folded = task.id not in met and last_move(tx, task).what == Move.FOLD.value.what
        met.add(task.id)
        task = tx.get(Task, task.about_id) if is_folded else None
    return None if task is None or task.state is State.CANCELLED else task
