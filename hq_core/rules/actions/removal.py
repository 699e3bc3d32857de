"""Taking an action or a lookup away."""

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command
from hq_core.model.actors import OWNER
from hq_core.model.delivery import Operation, Stage
from hq_core.records.chat.language import phrase
from hq_core.rules.actions.offers import UNSETTLED_ACTION, withdraw
from hq_core.rules.actions.request import Request


def remove_command(tx: Tx, command: Command) -> None:
    """Removes an action or a lookup, and withdraws its operations that have not begun."""
    command.removed_at = tx.now
    for operation in tx.scalars(select(Operation).where(UNSETTLED_ACTION)).all():
        if Request.of(operation).command_id == command.id and operation.stage is not Stage.ACTING:
            withdraw(tx, operation, OWNER, phrase(tx, "action-removed"))
