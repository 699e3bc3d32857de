"""The one way in which HQ calls a model with nobody asking: a new finding, once a day."""

from datetime import timedelta

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ
from hq_core.model.blind_spots import Walk
from hq_core.model.goals import Goal
from hq_core.model.routines import IS_AWAY
from hq_core.model.tasks import Origin, State, Task
from hq_core.records.tasks.records import file_task
from hq_core.rules.blind_spots.findings import mark_known, open_findings

WAKES_EVERY = timedelta(days=1)
PRIORITY = 3  # after whatever the owner has asked


def wake_if_new(tx: Tx, walk: Walk) -> None:
    """The item lists every new finding, so none is left over to wake another tact."""
    if walk.wakes_from is None or tx.now < walk.wakes_from:
        return
    if tx.get_one(Goal, walk.goal_id).paused or tx.scalar(select(IS_AWAY)):
        return
    if walk.item_id and tx.get_one(Task, walk.item_id).state is State.INBOX:
        return
    if new := [each for each in open_findings(tx, walk.goal_id) if not each.is_known]:
        title, _, body = render("goals/new_findings.md", findings=new).partition("\n")
        item = file_task(tx, walk.goal_id, Origin.HQ, HQ, title, body=body)
        item.priority = PRIORITY
        walk.item_id, walk.wakes_from = item.id, tx.now + WAKES_EVERY
        mark_known(tx, new)
