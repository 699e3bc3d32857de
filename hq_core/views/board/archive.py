"""The registry and a run's transcript, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select, true

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.model.team import Activity, Run

LINE_CHARACTERS = 6_000


@dataclass(frozen=True)
class Line:
    activity: Activity
    is_cut: bool


def newest_runs(
    tx: Tx, goal_id: int | None, most: int, skip: int
) -> Sequence[tuple[Run, str | None]]:
    """The newest runs of one goal or of all, each with its task's title."""
    page = (
        select(Run.id).where(Run.goal_id == goal_id if goal_id else true()).order_by(Run.id.desc())
    )
    runs = select(Run, Task.title).outerjoin(Task, Task.id == Run.task_id)
    runs = runs.where(Run.id.in_(page.offset(skip).limit(most))).order_by(Run.id.desc())
    return tx.execute(runs).all()


def transcript_length(tx: Tx, run: Run) -> int:
    return tx.execute(select(func.count()).where(Activity.run_id == run.id)).scalar_one()


def transcript_of(tx: Tx, run: Run, most: int, skip: int) -> list[Line]:
    """Long lines are cut in Postgres, so a page stays small whatever a command printed."""
    start = func.left(Activity.text, LINE_CHARACTERS + 1)
    lines = select(
        Activity.id, Activity.kind, Activity.at, Activity.tool, Activity.failed, start
    ).filter_by(run_id=run.id)
    return [
        Line(
            Activity(id=id, kind=kind, at=at, tool=tool, failed=failed, text=text),
            len(text) > LINE_CHARACTERS,
        )
        for id, kind, at, tool, failed, text in tx.execute(
            lines.order_by(Activity.id).offset(skip).limit(most)
        )
    ]
