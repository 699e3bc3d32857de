"""What came of an action. One that may have begun is never run again by itself."""

from hq_core.base.plain_text import ending, printable
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.chat import Form
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.operation_retries import recover_once_only
from hq_core.records.delivery.operations import settle
from hq_core.records.jobs.endings import Ending
from hq_core.records.tasks.records import add_comment
from hq_core.records.tasks.transitions import Move
from hq_core.rules.actions.offers import close_offer
from hq_core.rules.actions.request import Request
from hq_core.rules.tasks.close import close

SHOWN_CHARACTERS = 1000


def record_run(tx: Tx, operation: Operation, exit_code: int, output: str) -> None:
    reason = phrase(tx, "check-exit", code=str(exit_code))
    if exit_code == 0:
        _report(tx, operation, Stage.DONE, "action-done", reason, output)
    else:
        _report(tx, operation, Stage.FAILED, "action-failed", reason, output)


def record_sent(tx: Tx, operation: Operation, where: str) -> None:
    _report(tx, operation, Stage.DONE, "send-done", where, "")


def record_response(tx: Tx, operation: Operation, status: int, output: str) -> None:
    if 200 <= status < 300:
        _report(tx, operation, Stage.DONE, "action-done", f"HTTP {status}", output)
    else:
        _report(tx, operation, Stage.FAILED, "action-failed", f"HTTP {status}", output)


def record_not_run(tx: Tx, operation: Operation, reason: str, output: str = "") -> None:
    operation.result = {}
    _report(tx, operation, Stage.FAILED, "action-not-run", reason, output)


def record_interrupted(tx: Tx, operation: Operation, reason: str, output: str = "") -> None:
    _report(tx, operation, Stage.UNKNOWN, "action-unknown", reason, output)


def action_lost(tx: Tx, operation_id: int, end: Ending) -> None:
    recover_once_only(record_interrupted, record_not_run, tx, operation_id, end)


def _report(tx: Tx, operation: Operation, stage: Stage, key: str, reason: str, output: str) -> None:
    """The item closes on success. Otherwise the producer finds it in the inbox, with the result."""
    item, action = tx.get_one(Task, operation.task_id), Request.of(operation).action
    line = phrase(tx, key, operation=operation.name, action=action, reason=reason)
    output = printable(output).strip()
    text = f"{line}\n\n{ending(output, SHOWN_CHARACTERS)}".strip()
    settle(tx, operation, stage, reason=reason)
    close_offer(tx, operation, line)
    add_comment(tx, item, HQ, CommentKind.ACTION, text)
    say(tx, text, item)
    if len(output) > SHOWN_CHARACTERS:
        name, blob = f"{operation.name}.log", store_blob(tx, output.encode())
        say(tx, name, item, form=Form.DOCUMENT, file_name=name, blob=blob, loud=False)
    item.revision += 1
    if stage is Stage.DONE and item.state is State.INBOX:
        close(tx, item, Move.CARRY_OUT, HQ, operation.name)
