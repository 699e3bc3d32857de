from bot.commands import command, replied_task
from hq_core.chat.language import phrase
from hq_core.delivery.undoing import ask_before_undo
from hq_core.storage.database import Tx
from hq_core.tasks.records import find_task


@command("undo", "menu-undo")
def undo(tx: Tx, argument: str) -> str | None:
    if (task := find_task(tx, argument) if argument.strip() else replied_task(tx)) is None:
        return phrase(tx, "undo-which")
    ask_before_undo(tx, task)
    return None
