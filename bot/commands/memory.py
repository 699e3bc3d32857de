import re

from bot.commands import asked_goal, command
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.records.chat.language import phrase
from hq_core.rules.goals.memory import forget, notes_of, remember

_CHANGE = re.compile(
    r"add\s+(?P<new>.+)|edit\s+(?P<edited>[0-9]{1,18})\s+(?P<text>.+)"
    r"|forget\s+(?P<forgotten>[0-9]{1,18})",
    re.DOTALL | re.IGNORECASE,
)


@command("memory", "menu-memory")
def memory(tx: Tx, argument: str) -> str:
    goal, how = asked_goal(tx), phrase(tx, "memory-how")
    if wish := argument.strip():
        if not (change := _CHANGE.fullmatch(wish)):
            raise Refused(how)
        if change["forgotten"]:
            forget(tx, goal.id, OWNER, int(change["forgotten"]))
        elif change["edited"]:
            remember(tx, goal.id, OWNER, change["text"], int(change["edited"]))
        else:
            remember(tx, goal.id, OWNER, change["new"])
    notes = [f"{note.id}. {note.text}" for note in notes_of(tx, goal.id)]
    heading = phrase(tx, "memory-heading", goal=goal.name, count=len(notes))
    return "\n".join([heading, *notes, *([] if wish else ["", how])])
