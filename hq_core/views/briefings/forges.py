"""What the producer can do about an item from a forge. It stands outside the item's data."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.tasks import Origin, State, Task


def how_to_decide(tx: Tx, item: Task) -> str:
    if item.origin is not Origin.FORGE or item.state is not State.INBOX or not item.about_id:
        return ""
    return render("forge_item.md", task=tx.get_one(Task, item.about_id))
