from bot.commands import command, replied_task
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER
from hq_core.model.tasks import CLOSED, State
from hq_core.records.chat.language import phrase
from hq_core.records.tasks.records import find_task
from hq_core.rules.tasks.close import cancel


@command("cancel", "menu-cancel")
def cancel_task(tx: Tx, argument: str) -> str | None:
    name, _, reason = " ".join(argument.split()).partition(" ")
    if (task := find_task(tx, name) if name else replied_task(tx)) is None:
        return phrase(tx, "cancel-which")
    if task.state in CLOSED:
        return phrase(tx, "cancel-closed", task=task.name)
    cancel(tx, task, OWNER, reason)
    if task.state is State.DONE:
        return None  # the owner has been told that its merge stays
    return phrase(tx, "cancel-done", task=task.name, title=task.title)
