from bot.commands import command, replied_task
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.records import find_task
from hq_core.rules.delivery.undos import ask_before_undo


@command("undo", "menu-undo")
def undo(tx: Tx, argument: str) -> str | None:
    if (task := find_task(tx, argument) if argument.strip() else replied_task(tx)) is None:
        return phrase(tx, "undo-which")
    ask_before_undo(tx, task)
    return None
