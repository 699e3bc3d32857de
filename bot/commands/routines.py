from bot.commands import command
from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.rules.routines.lifecycle import routine_line, routines_of, stop_routine


@command("routines", "menu-routines")
def routines(tx: Tx, argument: str) -> str:
    how = phrase(tx, "routines-how")
    match argument.lower().split():
        case ["stop", name]:
            stopped = stop_routine(tx, name)
            return phrase(tx, "routine-stopped", name=stopped.name, text=stopped.text)
        case []:
            lines = [routine_line(tx, routine) for routine in routines_of(tx, None)]
            return "\n".join([*(lines or [phrase(tx, "routines-none")]), "", how])
        case _:
            raise Refused(how)
