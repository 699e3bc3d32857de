"""Which goal a message belongs to."""

import re

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.records.goals.find_goal import NAME, active_goals, find_goal

# A tag counts only where a word may start, so that an address's `/#shop` is no tag.
_TAG = re.compile(rf"#(?<![^\s(,;]#)({NAME})(?!-?\w)")


def goal_for(tx: Tx, text: str, topic_id: int | None, about: Task | None) -> int:
    """A reply comes before the topic, as only a task's own producer can act on it."""
    goals = active_goals(tx)
    if len(goals) == 1:
        return goals[0].id
    replied = [goal.id for goal in goals if about and goal.id == about.goal_id]
    topical = [goal.id for goal in goals if topic_id and goal.topic_id == topic_id]
    if found := replied or topical:
        return found[0]
    named = {goal.name: goal.id for goal in goals}
    tags = (tag[1].lower() for tag in _TAG.finditer(text))
    return next((named[tag] for tag in tags if tag in named), None) or find_goal(tx).id
