"""The merge line, its button, and what comes of a tap."""

from collections.abc import Sequence

from hq_core.chat.language import phrase
from hq_core.chat.outbox import edit, say
from hq_core.chat.questions import ask, open_questions
from hq_core.chat.tables import Message, Question
from hq_core.delivery.operations import request_operation, settle
from hq_core.delivery.recipe import Outcome
from hq_core.delivery.tables import Operation, Stage, Submission, Surface
from hq_core.errors import Refused
from hq_core.jobs.endings import Cause, Ending
from hq_core.plain_text import one_line
from hq_core.storage.database import Tx
from hq_core.tasks.actors import HQ, OWNER
from hq_core.tasks.closing import close
from hq_core.tasks.records import add_comment, comments_of
from hq_core.tasks.retries import PAUSES
from hq_core.tasks.tables import State, Task
from hq_core.tasks.transitions import Move, move
from hq_core.texts import render

MERGE = "merge"


def offer_when_ready(tx: Tx, task: Task) -> None:
    submission = tx.get_one(Submission, task.submission_id)
    line = phrase(
        tx,
        "merge-line",
        task=task.name,
        title=one_line(task.title, 100),
        surface=tx.get_one(Surface, task.surface_id).name,
        files=len(submission.paths),
        added=submission.added,
        removed=submission.removed,
        checks=_checks(tx, submission),
    )
    ask(tx, MERGE, line, {MERGE: phrase(tx, "merge")}, task, data={"submission": submission.id})


def tap_merge(tx: Tx, question: Question, key: str) -> str:
    """The button stays until the task moves on, so a merge that was held up can be tried again."""
    task = tx.get_one(Task, question.task_id)
    if task.submission_id != question.data["submission"]:
        return phrase(tx, "button-void")
    request_merge(tx, task)
    return phrase(tx, "merging")


def request_merge(tx: Tx, task: Task) -> Operation:
    if task.state is not State.ACCEPTED:
        raise Refused(f"{task.name} is in {task.state}: only accepted work can be merged.")
    verifiers = [each.author for each in comments_of(tx, task) if each.kind == "acceptance"]
    operation, _ = request_operation(
        tx,
        task,
        OWNER,
        kind=MERGE,
        key=f"merge submission {task.submission_id}",
        target=f"surface {task.surface_id}",
        arguments={"submission": task.submission_id},
        verifier=verifiers[-1],
    )
    return operation


def merged(tx: Tx, operation: Operation, landing: tuple[str, str]) -> None:
    """`landing` is the base's commit just before, and just after."""
    task = tx.get_one(Task, operation.task_id)
    lines = [each.message_id for each in open_questions(tx, task) if each.kind == MERGE]
    settle(tx, operation, Stage.DONE, before=landing[0], after=landing[1])
    close(tx, task, Move.MERGE, HQ, landing[1])
    # If it is ever reopened, the task starts from the base, on a branch of a new name.
    task.snapshot_id = task.branch = None
    surface = tx.get_one(Surface, task.surface_id)
    text = phrase(tx, "merged", task=task.name, title=task.title, surface=surface.name)
    for message_id in lines:
        edit(tx, tx.get_one(Message, message_id), text)


def send_back(
    tx: Tx, operation: Operation, conflicts: Sequence[str] = (), failed: Sequence[Outcome] = ()
) -> None:
    """The base moved in a way that the role must deal with. It costs no round."""
    task = tx.get_one(Task, operation.task_id)
    reason = "it conflicts with the base" if conflicts else "a check fails on the moved base"
    settle(tx, operation, Stage.FAILED, reason=reason)
    move(tx, task, Move.REWORK, HQ, reason)
    text = render("notices/sent_back.md", conflicts=conflicts, failed=failed)
    add_comment(tx, task, HQ, "return", text)
    say(tx, phrase(tx, "sent-back", task=task.name, conflicts=len(conflicts)), task, loud=False)


def held_up(tx: Tx, operation: Operation, reason: str) -> None:
    task = tx.get_one(Task, operation.task_id)
    settle(tx, operation, Stage.FAILED, reason=reason)
    say(tx, phrase(tx, "merge-held-up", task=task.name, reason=reason), task)


def merge_lost(tx: Tx, operation_id: int, ending: Ending) -> None:
    """Safe to try again, as a merge first reads back whether it has already landed."""
    operation = tx.get_one(Operation, operation_id)
    if operation.settled_at:
        return
    operation.job_id = None
    if operation.stage is Stage.PREPARING:
        operation.stage = Stage.WAITING
    if ending.cause is Cause.INTERRUPTED:
        return
    operation.failures += 1
    if operation.failures <= len(PAUSES):
        operation.not_before = tx.now + PAUSES[operation.failures - 1]
    else:
        held_up(tx, operation, ending.reason)


def _checks(tx: Tx, submission: Submission) -> str:
    if submission.waived:
        return phrase(tx, "checks-waived", checks=one_line(", ".join(submission.waived), 80))
    return phrase(tx, "checks-passed", count=len(submission.outcomes))
