from bot.commands import command, replied_task
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.records import find_task
from hq_core.rules.tasks.close import cancel_for_owner


@command("cancel", "menu-cancel")
def cancel_task(tx: Tx, argument: str) -> str | None:
    name, _, reason = " ".join(argument.split()).partition(" ")
    if (task := find_task(tx, name) if name else replied_task(tx)) is None:
        return phrase(tx, "cancel-which")
    return cancel_for_owner(tx, task, reason)
