"""The sweep that brings kept requests to the producer, and withdraws void offers."""

from sqlalchemy import exists, select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actions import KeptRequest
from hq_core.model.actors import HQ
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import CLOSED, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import OPEN
from hq_core.rules.actions.offers import UNSETTLED_ACTION, withdraw
from hq_core.rules.actions.verification import bring_to_producer

_READY = select(KeptRequest).join(Task).where(KeptRequest.waits_for_work, Task.state.in_(CLOSED))
_HAS_BUTTON = exists().where(
    Question.task_id == Task.id,
    Question.kind == QuestionKind.ACTION,
    OPEN,
    Question.data["revision"].as_integer() == Task.revision,
)
# An offer is void once its item was decided in another way, or the owner's words changed.
_VOID = (
    select(Operation)
    .join(Task)
    .where(UNSETTLED_ACTION, Operation.stage == Stage.ASKED, ~_HAS_BUTTON)
)
_ANY = select(_READY.exists() | _VOID.exists())


def advance_requests(tx: Tx, _: Settings) -> None:
    if not tx.scalar(_ANY):
        return
    for kept in tx.scalars(_READY).all():
        bring_to_producer(tx, kept)
    for operation in tx.scalars(_VOID).all():
        withdraw(tx, operation, HQ, phrase(tx, "action-outdated"))
