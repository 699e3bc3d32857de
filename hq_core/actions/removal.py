"""Taking an action or a lookup away."""

from sqlalchemy import select

from hq_core.actions.offers import UNSETTLED_ACTION, withdraw
from hq_core.actions.request import Request
from hq_core.actions.tables import Command
from hq_core.chat.language import phrase
from hq_core.delivery.tables import Operation, Stage
from hq_core.storage.database import Tx
from hq_core.tasks.actors import OWNER


def remove_command(tx: Tx, command: Command) -> None:
    """Whatever of it has not begun is withdrawn."""
    command.removed_at = tx.now
    for operation in tx.scalars(select(Operation).where(UNSETTLED_ACTION)).all():
        if Request.of(operation).command_id == command.id and operation.stage is not Stage.ACTING:
            withdraw(tx, operation, OWNER, phrase(tx, "action-removed"))
