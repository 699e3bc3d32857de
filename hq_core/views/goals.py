"""Goals as plain values, for the chat and the command line."""

from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal, Request
from hq_core.model.tasks import CLOSED, State, Task
from hq_core.records.budgets.allowances import daily_budget
from hq_core.records.goals.dates import local_text
from hq_core.records.goals.find_goal import find_goal
from hq_core.rules.blind_spots.findings import dismissed_findings, open_findings
from hq_core.rules.blind_spots.promises import unkept_promises
from hq_core.rules.blind_spots.sources import listed_sources
from hq_core.rules.blind_spots.user_path import steps_of
from hq_core.rules.goals.memory import notes_of

UNDER_WAY = [state for state in State if state not in (*CLOSED, State.BACKLOG)]


def goal_rows(tx: Tx, goal_id: int | None = None) -> list[dict[str, Any]]:
    count = select(func.count()).where(Task.goal_id == Goal.id, Task.state.in_(UNDER_WAY))
    goals = select(Goal, count.scalar_subquery()).order_by(Goal.archived, Goal.id)
    current = find_goal(tx)
    return [
        {
            "name": goal.name,
            "state": "archived" if goal.archived else "paused" if goal.paused else "active",
            "current": goal is current,
            "tasks": tasks,
            "daily_usd": float(daily_budget(tx, goal)),
            "purpose": goal.purpose,
        }
        for goal, tasks in tx.execute(goals.where(Goal.id == goal_id) if goal_id else goals)
    ]


def goal_lists(tx: Tx, goal: Goal) -> dict[str, list[dict[str, Any]]]:
    return {
        "memory": [{"id": note.id, "text": note.text} for note in notes_of(tx, goal.id)],
        "requests": _open_requests(tx, goal),
        "promises": [
            {"due": local_text(tx, promise.due), "text": promise.text, "task": task and task.name}
            for promise, task in unkept_promises(tx, goal.id)
        ],
        "path": [
            {"step": step.name, "command": step.command, "role": step.role}
            for step in steps_of(tx, goal.id)
        ],
        "sources": [
            {"surface": surface, "path": path, "about": about}
            for surface, path, about in listed_sources(tx, goal.id)
        ],
        "findings": [
            {"id": each.name, "walk": each.spot, "text": each.text}
            for each in open_findings(tx, goal.id)
        ],
        "dismissed": [
            {"id": each.name, "text": each.text, "reason": each.dismissed_for}
            for each in dismissed_findings(tx, goal.id)
        ],
    }


def _open_requests(tx: Tx, goal: Goal) -> list[dict[str, Any]]:
    asking, asked = aliased(Task), aliased(Task)
    requests = (
        select(asking, asked, Request.deadline)
        .join_from(Request, asking, asking.id == Request.task_id)
        .join(asked, asked.id == Request.item_id)
        .where(Request.outcome.is_(None), (asking.goal_id == goal.id) | (asked.goal_id == goal.id))
    )
    return [
        {
            "from": f"{tx.get_one(Goal, task.goal_id).name} {task.name}",
            "to": f"{tx.get_one(Goal, item.goal_id).name} {item.name}",
            "deadline": local_text(tx, deadline),
            "aim": item.title,
        }
        for task, item, deadline in tx.execute(requests.order_by(Request.id)).all()
    ]
