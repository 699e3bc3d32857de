"""The order of a goal's work: priorities and blockers."""

from collections.abc import Sequence

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import Actor
from hq_core.model.tasks import CLOSED, Task
from hq_core.records.tasks.graph import (
    add_blocker,
    blockers_of,
    remove_blocker,
    with_parts,
)
from hq_core.records.tasks.records import find_task, record


def reorder(
    tx: Tx,
    task: Task,
    producer: Actor,
    priority: int | None = None,
    block_on: Sequence[str] = (),
    unblock: Sequence[str] = (),
) -> None:
    """A task that was split does no work itself, so the change goes to its parts too."""
    if task.state in CLOSED:
        raise Refused(f"{task.name} is {task.state}, so there is nothing to plan.")
    family = with_parts(tx, task)
    for name in unblock:
        blocker = find_task(tx, name, task.goal_id)
        waiting = [each for each in family if blocker in blockers_of(tx, each)]
        if not waiting:
            raise Refused(f"{task.name} does not wait for {blocker.name}: see show_task.")
        for each in waiting:
            remove_blocker(tx, each, blocker)
            record(tx, each, producer, "unblocked", blocker.name)
    for name in block_on:
        blocker = find_task(tx, name, task.goal_id)
        for each in family:
            add_blocker(tx, each, blocker)
            record(tx, each, producer, "blocked", blocker.name)
    if priority is not None:
        for each in family:
            each.priority = priority
            record(tx, each, producer, "reprioritised", str(priority))
