"""Accepted work on its way off this machine, and the owner's say in that."""

from collections.abc import Mapping, Sequence

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, OWNER, Actor
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Operation, Stage
from hq_core.model.forges import PullRequest, Standing
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import AllowingQuestion, ask, close_question
from hq_core.records.delivery.operations import (
    SubmissionArguments,
    operations_of,
    request_operation,
    settle,
)
from hq_core.records.forges.pulls import poll_soon, pull_of, stop_polling
from hq_core.records.tasks.records import record
from hq_core.rules.delivery.merge_line import offer_line, withdraw_line
from hq_core.rules.tasks.close import cancel

PUSH_IT = "push"


def request_publishing(tx: Tx, task: Task, actor: Actor = HQ) -> None:
    """Queues the work for publishing, which also reconciles a branch that someone else moved."""
    withdraw_line(tx, task)
    pull, earlier = pull_of(tx, task), operations_of(tx, task)
    if pull and pull.standing is Standing.REJECTED:
        line = phrase(tx, "pull-closed", task=task.name, link=pull.url)
        _ask(tx, task, line, {"again": phrase(tx, "open-again")})
    elif not any(each.kind == JobKind.PUBLISH and not each.settled_at for each in earlier):
        request_operation(
            tx,
            task,
            actor,
            kind=JobKind.PUBLISH,
            key=f"publish {task.name} after {len(earlier)}",
            target=f"branch of {task.name}",
            arguments=SubmissionArguments(submission=task.submission_id),
            verifier=None,
        )


def record_scan_passed(tx: Tx, operation: Operation) -> None:
    """Offers the merge line at once, as plain git has no pull request to wait for."""
    settle(tx, operation, Stage.DONE)
    offer_line(tx, tx.get_one(Task, operation.task_id))


def record_published(tx: Tx, operation: Operation, pull_id: int) -> None:
    pull = tx.get_one(PullRequest, pull_id)
    settle(tx, operation, Stage.DONE, reason=pull.url)
    poll_soon(tx, pull)


def record_publish_failure(tx: Tx, operation: Operation, reason: str) -> None:
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.FAILED, reason=reason)
    line = phrase(tx, "stuck", task=task.name, title=one_line(task.title, 80), reason=reason)
    _ask(tx, task, line, {"again": phrase(tx, "retry")})


def ask_about_workflows(tx: Tx, operation: Operation, changed: Mapping[str, str]) -> None:
    """`changed` maps a path to a mark of its content, so the tap covers that content alone."""
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.WITHDRAWN, reason="a change to CI waits for the owner")
    paths = ", ".join(one_line(path, 80) for path in changed)
    line = phrase(tx, "changes-ci", task=task.name, title=one_line(task.title, 80), paths=paths)
    _ask(tx, task, line, {PUSH_IT: phrase(tx, "push-it")}, list(changed.values()))


def allowed_workflows(tx: Tx, task: Task) -> set[str]:
    return PublishQuestion.allowed(tx, task, PUSH_IT)


class PublishQuestion(AllowingQuestion):
    kind = QuestionKind.PUBLISH

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == "cancel":
            cancel(tx, task, OWNER, "before it was merged")
            return
        record(tx, task, OWNER, "allowed the change to CI" if key == PUSH_IT else "retried")
        if (pull := pull_of(tx, task)) and pull.standing is Standing.REJECTED:
            stop_polling(pull, Standing.CLOSED)
        request_publishing(tx, task, OWNER)


def _ask(
    tx: Tx, task: Task, line: str, options: dict[str, str], allows: Sequence[str] = ()
) -> None:
    options |= {"cancel": phrase(tx, "cancel-task")}
    ask(tx, PublishQuestion(allows=list(allows)), line, options, task)
