"""No loop runs for ever: three more tries with growing pauses, then the owner."""

from datetime import datetime, timedelta

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import NOW, Tx
from hq_core.model.actors import HQ, OWNER
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import WAITS_FOR_OWNER, QuestionData, ask, close_question
from hq_core.records.jobs.endings import DIED, Cause, Ending
from hq_core.records.tasks.records import record

PAUSES = (timedelta(seconds=3), timedelta(seconds=15), timedelta(seconds=60))
# Tasks that wait for neither a time nor the owner.
IS_DUE = (Task.not_before.is_(None) | (Task.not_before <= NOW)) & ~Task.stopped & ~WAITS_FOR_OWNER


def next_try(tx: Tx, failures: int) -> datetime | None:
    """When to try again after so many failures in a row. None once the tries are used up."""
    return tx.now + PAUSES[failures - 1] if failures <= len(PAUSES) else None


def count_failure(tx: Tx, task: Task, ending: Ending) -> None:
    if ending.cause is Cause.INTERRUPTED:
        return
    task.failures += 1
    record(tx, task, HQ, "failed", ending.reason)
    if (retry_at := next_try(tx, task.failures)) is None:
        park(tx, task, ending.reason)
    elif ending != DIED:  # which no pause would help
        task.not_before = retry_at


def park(tx: Tx, task: Task, reason: str) -> None:
    line = phrase(tx, "stuck", task=task.name, title=one_line(task.title, 80), reason=reason)
    ask(tx, RetryQuestion(), line, {"retry": phrase(tx, "retry")}, task)


class RetryQuestion(QuestionData):
    kind = QuestionKind.RETRY

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        task.failures, task.rebirths, task.not_before = 0, 0, None
        record(tx, task, OWNER, "retried")
