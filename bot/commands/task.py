from bot.commands import command, replied_task
from hq_core.board.showing import show_task
from hq_core.chat.language import phrase
from hq_core.storage.database import Tx
from hq_core.tasks.records import find_task


@command("task", "menu-task")
def task(tx: Tx, argument: str) -> str | None:
    if (found := find_task(tx, argument) if argument.strip() else replied_task(tx)) is None:
        return phrase(tx, "task-which")
    show_task(tx, found)
    return None
