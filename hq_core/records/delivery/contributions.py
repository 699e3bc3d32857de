"""What people added to a task's work by hand, in a takeover or on its pull request."""

from dataclasses import dataclass

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Snapshot
from hq_core.model.tasks import Task
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.work import Work

ON_THE_FORGE = "the forge"  # the author of a snapshot with commits that people pushed


@dataclass(frozen=True)
class Contribution:
    work: Work
    known: frozenset[str]  # the commits that the task had before


def contributions_to(tx: Tx, task: Task) -> list[Contribution]:
    found: list[Contribution] = []
    known: set[str] = set()
    for each in tx.scalars(select(Snapshot).filter_by(task_id=task.id).order_by(Snapshot.id)).all():
        if each.author in (OWNER.name, ON_THE_FORGE):
            found.append(Contribution(work_of(tx, each), frozenset(known)))
        known |= {each.head, each.tip}
    return found
