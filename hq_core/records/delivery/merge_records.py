"""A task's merges. Each stands until it is undone, whatever becomes of the task."""

from collections.abc import Collection

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task
from hq_core.records.delivery.operations import UndoArguments, operations_of


def standing_merges(tx: Tx, task: Task) -> list[Operation]:
    """The task's merges that are not undone, oldest first.

    A landing that HQ has read back twice counts once.
    """
    done = [each for each in operations_of(tx, task) if each.stage is Stage.DONE]
    merges = [each for each in done if each.kind == JobKind.MERGE]
    undone = {UndoArguments.of(each).merge for each in done if each.kind == JobKind.UNDO}
    by_commit = {each.result["after"]: each for each in merges}
    gone = {each.result["after"] for each in merges if each.id in undone}
    return [merge for commit, merge in by_commit.items() if commit not in gone]


def title_of(merge: Operation, task: Task) -> str:
    """The task's title when it landed. A follow-up may have changed it since."""
    return str(merge.result.get("title", task.title))


def landed_by_hq(tx: Tx, surface_id: int | None, commits: Collection[str]) -> set[str]:
    """Those of a base's commits that are HQ's own merges and undos."""
    if not commits:
        return set()
    results = select(Operation.result).where(Operation.kind.in_([JobKind.MERGE, JobKind.UNDO]))
    done = tx.scalars(results.filter_by(surface_id=surface_id, stage=Stage.DONE))
    return {result["after"] for result in done}.intersection(commits)
