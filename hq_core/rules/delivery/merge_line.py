"""The one line that says work is ready, and what a tap on its Merge button runs."""

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.delivery import Operation, Submission, Surface
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question, open_questions
from hq_core.records.delivery.operations import SubmissionArguments, request_operation
from hq_core.records.delivery.proof import proof_of
from hq_core.records.delivery.proof_phrases import proof_on_the_line
from hq_core.records.delivery.surfaces import is_remote, merge_queue
from hq_core.records.tasks.records import comments_of
from hq_core.rules.chat.merge_buttons import extra_options, tap_extra
from hq_core.rules.chat.pictures import show_before_line


def offer_line(tx: Tx, task: Task, link: str = "") -> None:
    if open_line(tx, task):
        return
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
        checks=_checks(tx, submission) + _second_try(tx, submission),
    )
    options = {"merge": phrase(tx, "merge"), **extra_options(tx)}
    proof = proof_on_the_line(tx, proof_of(tx, submission))
    line = " · ".join(filter(None, (line, *proof, submission.note, link)))
    show_before_line(tx, task, submission)
    ask(tx, MergeQuestion(submission=submission.id), line, options, task)


class MergeQuestion(QuestionData):
    kind = QuestionKind.MERGE
    submission: int

    def tap(self, tx: Tx, question: Question, key: str) -> str:
        """The button stays until the task moves on, so a held-up merge can be tried again."""
        task = tx.get_one(Task, question.task_id)
        if task.submission_id != self.submission:
            return phrase(tx, "button-void")
        if key != "merge":
            return tap_extra(tx, question, key)
        request_merge(tx, task)
        return phrase(tx, "merging")


def request_merge(tx: Tx, task: Task) -> Operation:
    if task.state is not State.ACCEPTED:
        raise Refused(f"{task.name} is in {task.state}: only accepted work can be merged.")
    if is_remote(tx.get_one(Surface, task.surface_id)) and not open_line(tx, task):
        raise Refused(f"{task.name} is not ready to merge: `hq show {task.name}` says why.")
    return merge_operation(tx, task, OWNER)


def merge_operation(tx: Tx, task: Task, actor: Actor) -> Operation:
    verifiers = [
        each.author for each in comments_of(tx, task) if each.kind is CommentKind.ACCEPTANCE
    ]
    operation, _ = request_operation(
        tx,
        task,
        actor,
        kind=JobKind.MERGE,
        key=f"merge submission {task.submission_id}",
        target=merge_queue(task),
        arguments=SubmissionArguments(submission=task.submission_id),
        verifier=verifiers[-1],
    )
    return operation


def open_line(tx: Tx, task: Task) -> Question | None:
    asked = open_questions(tx, task)
    return next((each for each in asked if each.kind is QuestionKind.MERGE), None)


def withdraw_line(tx: Tx, task: Task) -> None:
    if line := open_line(tx, task):
        close_question(tx, line)


def message_of(tx: Tx, question: Question | None) -> Message | None:
    return tx.get_one(Message, question.message_id) if question else None


def _checks(tx: Tx, submission: Submission) -> str:
    if submission.waived:
        return phrase(tx, "checks-waived", checks=one_line(", ".join(submission.waived), 80))
    return phrase(tx, "checks-passed", count=len(submission.outcomes))


def _second_try(tx: Tx, submission: Submission) -> str:
    flaky = [command for command in submission.failed_at_first if command not in submission.failed]
    if not flaky:
        return ""
    return " · " + phrase(tx, "checks-second-try", checks=one_line(", ".join(flaky), 80))
