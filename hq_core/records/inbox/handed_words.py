"""The owner's messages that a tact was started for."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import Run, Seen


def owners_items(tx: Tx, tact: Run) -> Sequence[int]:
    """Their ids, also once they are decided. A tact that has none is not talking to the owner."""
    handed = select(Seen.task_id).filter_by(run_id=tact.id, state=State.INBOX, owed=True)
    owners = handed.join(Task, Task.id == Seen.task_id).where(Task.origin == Origin.OWNER)
    return tx.scalars(owners).all()
