"""Only work that HQ or an outside event began may end without a word to the owner."""

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.records.inbox.words import words_of
from hq_core.records.routines.self_started import is_self_started
from hq_core.records.tasks.graph import lineage_of


def require_unasked(tx: Tx, task: Task) -> None:
    tx.flush()
    is_own = task.source_id or tx.scalar(
        select(Task.id).where(Task.id == task.id, is_self_started())
    )
    if not is_own or any(words_of(tx, each) for each in lineage_of(tx, task)):
        raise Refused(f"{task.name} was asked for, so it needs a reply: call again without quiet.")
