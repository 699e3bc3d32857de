import re

from bot.commands import asked_goal, command
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.surfaces import find_surface
from hq_core.rules.goals.memory import forget, remember
from hq_core.views.notes import memory_lines

_CHANGE = re.compile(
    r"(?:add|(?P<shared>share)|surface\s+(?P<surface>\S+))\s+(?P<new>.+)"
    r"|edit\s+(?P<edited>[0-9]{1,18})\s+(?P<text>.+)|forget\s+(?P<forgotten>[0-9]{1,18})",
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
            on = find_surface(tx, change["surface"]) if change["surface"] else None
            remember(tx, goal.id, OWNER, change["new"], shared=bool(change["shared"]), surface=on)
    return "\n".join([*memory_lines(tx, goal), *([] if wish else ["", how])])
