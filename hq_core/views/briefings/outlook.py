"""What a producer is told when it looks ahead, and of the ideas that the owner has turned down."""

from sqlalchemy import select

from hq_core.base.limits import PLAN_TASKS, SUGGESTIONS
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.goals import Outlook
from hq_core.model.lanes import CONDITIONS, Lane, holds
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.goals.outlooks import is_outlook, looks_ahead
from hq_core.rules.blind_spots.user_path import steps_of
from hq_core.rules.goals.suggestions import not_taken, suggestions_in

LISTED_TASKS = 12
# An outlook is there to suggest, so it is shown more of the earlier suggestions.
LISTED_TO_AN_OUTLOOK, LISTED_TO_OTHERS = 30, 10


def declined(tx: Tx, tact: Run) -> str:
    if tact.confined_to is not None:  # It can propose nothing.
        return ""
    is_ahead = looks_ahead(tx, tact)
    asked = not_taken(tx, tact.goal_id, unanswered=is_ahead)
    earlier = [text for question in asked for text in suggestions_in(question.data)]
    most = LISTED_TO_AN_OUTLOOK if is_ahead else LISTED_TO_OTHERS
    return render("goals/declined.md", earlier=earlier[:most], is_outlook=is_ahead)


def how_to_decide(tx: Tx, task: Task) -> str:
    if not is_outlook(tx, task):
        return ""
    tasks = select(Task).filter_by(goal_id=task.goal_id).order_by(Task.moved_at.desc())
    done, backlog = (
        tx.scalars(tasks.where(holds(CONDITIONS[lane])).limit(LISTED_TASKS)).all()
        for lane in (Lane.DONE, Lane.BACKLOG)
    )
    return render(
        "goals/outlook.md",
        occasion=tx.scalar(select(Outlook.occasion).filter_by(item_id=task.id)),
        done=done,
        backlog=backlog,
        steps=steps_of(tx, task.goal_id),
        plan_tasks=PLAN_TASKS,
        suggestions=SUGGESTIONS,
    )
