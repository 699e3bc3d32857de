"""What a role is told of its clone, and of where its work will land."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import place_of
from hq_core.records.delivery.findings import state_for_successor
from hq_core.records.delivery.landing_order import earlier_parts
from hq_core.records.delivery.snapshots import latest_snapshot, surface_of, work_of
from hq_core.records.team.reviews import submission_to_review


def clone_state(tx: Tx, task: Task) -> str:
    snapshot = latest_snapshot(tx, task)
    if snapshot is None or submission_to_review(tx, task):
        return ""
    return state_for_successor(work_of(tx, snapshot), task.branch or "")


def base_branch(tx: Tx, task: Task) -> str:
    surface = surface_of(tx, task)
    if not (surface and surface.trunk) or submission_to_review(tx, task):
        return ""
    return render("on_branch.md", surface=surface)


def other_repositories(tx: Tx, task: Task) -> str:
    parts = [(part, place_of(tx, part)) for part in earlier_parts(tx, task)]
    return render("earlier_parts.md", parts=parts) if parts else ""
