"""`/goal` and `/move`."""

from bot.commands import command, refuse_argument
from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.records.chat.language import phrase
from hq_core.records.chat.topics import current_topic
from hq_core.records.goals.find_goal import find_active_goal, find_goal
from hq_core.records.tasks.records import find_task
from hq_core.rules.goals import lifecycle
from hq_core.rules.goals.outlook import ask_for_plan
from hq_core.rules.goals.transfers import move_task
from hq_core.rules.steering.pauses import pause
from hq_core.views.goals import goal_rows


@command("goal", "menu-goal")
def goal(tx: Tx, argument: str) -> str:
    """Every verb takes a name, so one word alone is always a goal to turn to."""
    words = argument.split(maxsplit=2)
    if len(words) > 1:
        return _change(tx, words[0].lower(), words[1], "".join(words[2:]))
    if not words:
        return _listing(tx)
    lifecycle.make_current(tx, found := find_active_goal(tx, words[0]))
    return phrase(tx, "goal-current", name=found.name)


@command("move", "menu-move")
def move(tx: Tx, argument: str) -> str:
    words = argument.split()
    if len(words) < 2 or " ".join(words[1:-1]).lower() not in ("", "to", "into", "в", "на"):
        raise Refused(phrase(tx, "move-how"))
    task, to = find_task(tx, words[0]), find_active_goal(tx, words[-1])
    move_task(tx, task, to, OWNER)
    return phrase(tx, "task-moved", task=task.name, goal=to.name)


def _change(tx: Tx, verb: str, name: str, rest: str) -> str:
    if verb == "new":
        ask_for_plan(tx, created := lifecycle.create_goal(tx, name, rest))
        return phrase(tx, "goal-created", name=created.name)
    if verb not in ("rename", "purpose", "pause", "resume", "archive", "here"):
        raise Refused(phrase(tx, "goal-how"))
    found = find_goal(tx, name)
    if verb not in ("rename", "purpose"):
        refuse_argument(tx, f"/goal {verb} {name}", rest)
    match verb:
        case "rename" if rest:
            lifecycle.rename_goal(tx, found, rest)
        case "purpose" if rest:
            lifecycle.set_purpose(tx, found, rest)
            ask_for_plan(tx, found)
        case "pause":
            pause(tx, found)
        case "resume":
            lifecycle.reopen_goal(tx, found)
        case "archive":
            lifecycle.archive_goal(tx, found)
        case "here":
            lifecycle.bind_topic(tx, find_active_goal(tx, name), current_topic())
            verb = "here" if found.topic_id else "no-topic"
        case _:
            raise Refused(phrase(tx, "goal-how"))
    return phrase(tx, f"goal-after-{verb}", name=found.name)


def _listing(tx: Tx) -> str:
    lines = [
        ("▸ " if row["current"] else "· ")
        + phrase(tx, "goal-line", name=row["name"], state=row["state"], tasks=row["tasks"])
        + (f". {one_line(row['purpose'], 100)}" if row["purpose"] else "")
        for row in goal_rows(tx)
    ]
    return "\n".join([*lines, "", phrase(tx, "goal-how")])
