"""Calling a skill from the chat, as `/name`. The words go to the producer like any others."""

import re

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.skills import Skill
from hq_core.model.tasks import Task
from hq_core.records.chat.topics import current_topic
from hq_core.records.goals.message_goal import goal_for
from hq_core.records.inbox.owner_input import owner_input
from hq_core.records.skills.skill_list import is_available
from hq_core.records.team.reviews import task_with_words

# A call may follow `#goal`, and may carry the bot's name.
_CALL = re.compile(r"\s*(?:#[\w-]+\s+)?/([\w:.-]{0,200}\w)(?:@\w+)?[.,:!?]?(?:\s|$)")


def is_callable_skill(tx: Tx, name: str) -> bool:
    return _callable(tx, goal_for(tx, "", current_topic(), None), name) is not None


def skills_called(tx: Tx, task: Task) -> list[Skill]:
    """The skills that the owner's words call, on this task or one that it is part of.

    No agent can call one.
    """
    task = task_with_words(tx, task)
    called = skills_called(tx, tx.get_one(Task, task.parent_id)) if task.parent_id else []
    for part in owner_input(tx, task).parts:
        call = _CALL.match(part.text) if part.is_owners else None
        if call and (skill := _callable(tx, task.goal_id, call[1])) and skill not in called:
            called.append(skill)
    return called


def _callable(tx: Tx, goal_id: int, name: str) -> Skill | None:
    """Telegram's commands have `_` for `-`. A plugin's name can be left out if that is clear."""
    wanted = name.lower().replace("_", "-")
    plain = func.replace(func.lower(Skill.name), "_", "-")
    offered = select(Skill).where(Skill.user_invocable, is_available(goal_id))
    if exact := tx.scalar(offered.where(plain == wanted).order_by(Skill.name != name).limit(1)):
        return exact
    short = tx.scalars(offered.where(func.split_part(plain, ":", -1) == wanted)).all()
    return short[0] if len(short) == 1 else None
