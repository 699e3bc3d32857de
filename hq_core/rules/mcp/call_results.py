"""What came of a call. One that may have begun is never made again by itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hq_core.base.plain_text import one_line
from hq_core.base.storage.blobs import load_blob, store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.delivery import Operation, Stage
from hq_core.model.tasks import Task
from hq_core.records.actions.lookups import keep_result
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.operation_retries import recover_once_only
from hq_core.records.delivery.operations import settle
from hq_core.records.jobs.endings import Ending
from hq_core.rules.mcp.calls import Call, conclude

RESULT = "result.txt"


@dataclass(frozen=True)
class Answer:
    """What a tool gave, with secrets blanked."""

    text: str
    failed: bool = False
    files: Mapping[str, bytes] = field(default_factory=dict)


def store_answer(tx: Tx, answer: Answer) -> dict[str, str]:
    """Returns a blob for each name. It may be large, so this needs no write lock."""
    files = {RESULT: answer.text.encode(), **answer.files}
    return {name: store_blob(tx, content) for name, content in files.items()}


def answer_of(tx: Tx, operation: Operation) -> Answer | None:
    files = {name: load_blob(tx, blob) for name, blob in operation.result.get("blobs", {}).items()}
    if not files:
        return None
    return Answer(files.pop(RESULT).decode(), operation.stage is Stage.FAILED, files)


def record_answer(tx: Tx, operation: Operation, answer: Answer, blobs: Mapping[str, str]) -> None:
    call, task = Call.of(operation), tx.get_one(Task, operation.task_id)
    keep_result(tx, task, HQ, call.tool, call.arguments, int(answer.failed), blobs[RESULT])
    operation.result = operation.result | {"blobs": blobs, "start": one_line(answer.text, 500)}
    if answer.failed:
        _report(tx, operation, Stage.FAILED, "mcp-call-failed", one_line(answer.text, 300))
    else:
        _report(tx, operation, Stage.DONE, "action-done", "")


def record_not_called(tx: Tx, operation: Operation, reason: str) -> None:
    _report(tx, operation, Stage.FAILED, "action-not-run", reason)


def record_unknown(tx: Tx, operation: Operation, reason: str) -> None:
    operation.result = operation.result | {"begun": True}
    _report(tx, operation, Stage.UNKNOWN, "action-unknown", reason)


def call_lost(tx: Tx, operation_id: int, end: Ending) -> None:
    recover_once_only(record_unknown, record_not_called, tx, operation_id, end)


def _report(tx: Tx, operation: Operation, stage: Stage, key: str, reason: str) -> None:
    """Success shows in the line that was tapped. Anything else is worth a message."""
    line = phrase(tx, key, operation=operation.name, action=Call.of(operation).tool, reason=reason)
    settle(tx, operation, stage, reason=reason)
    conclude(tx, operation, line)
    if stage is not Stage.DONE:
        say(tx, line, tx.get_one(Task, operation.task_id))
