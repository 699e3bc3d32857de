"""What a producer is told when it looks ahead."""

from sqlalchemy import select

from hq_core.base.limits import PLAN_TASKS, SUGGESTIONS
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.goals import Outlook
from hq_core.model.lanes import CONDITIONS, Lane, holds
from hq_core.model.tasks import Task
from hq_core.records.goals.outlooks import is_outlook
from hq_core.rules.blind_spots.user_path import steps_of
from hq_core.rules.goals.suggestions import not_taken

LISTED_TASKS = 12
LISTED_SUGGESTIONS = 30


def how_to_decide(tx: Tx, task: Task) -> str:
    if not is_outlook(tx, task):
        return ""
    tasks = select(Task).filter_by(goal_id=task.goal_id).order_by(Task.moved_at.desc())
    done, backlog = (
        tx.scalars(tasks.where(holds(CONDITIONS[lane])).limit(LISTED_TASKS)).all()
        for lane in (Lane.DONE, Lane.BACKLOG)
    )
    earlier = [
        text
        for question in not_taken(tx, task.goal_id)
        for text in question.data.get("tasks") or [question.line]
    ]
    return render(
        "goals/outlook.md",
        occasion=tx.scalar(select(Outlook.occasion).filter_by(item_id=task.id)),
        done=done,
        backlog=backlog,
        steps=steps_of(tx, task.goal_id),
        earlier=earlier[:LISTED_SUGGESTIONS],
        plan_tasks=PLAN_TASKS,
        suggestions=SUGGESTIONS,
    )
