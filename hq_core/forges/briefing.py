"""What the producer can do about an item from a forge. It stands outside the item's data."""

from hq_core.storage.database import Tx
from hq_core.tasks.tables import Origin, State, Task
from hq_core.texts import render


def _how_to_decide(tx: Tx, item: Task) -> str:
    if item.origin is not Origin.FORGE or item.state is not State.INBOX or not item.about_id:
        return ""
    return render("forge_item.md", task=tx.get_one(Task, item.about_id))


FOR_ITEM = [_how_to_decide]
