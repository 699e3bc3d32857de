"""The one line that says work is ready, and what a tap on its Merge button runs."""

from collections.abc import Sequence

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Message, Question, QuestionKind
from hq_core.model.delivery import Operation, Stage, Submission, Surface
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import language, phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question, open_questions
from hq_core.records.delivery.base_branches import place_of
from hq_core.records.delivery.landing_order import earlier_parts, landing_group
from hq_core.records.delivery.operations import MergeArguments, operations_of, request_operation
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
        surface=place_of(tx, task),
        files=len(submission.paths),
        added=submission.added,
        removed=submission.removed,
        checks=evidence_of(tx, submission),
    )
    options = {"merge": phrase(tx, "merge"), **extra_options(tx)}
    if others := ", ".join(each.name for each in landing_group(tx, task) if each is not task):
        # The sound and the Merge button come once all the parts are ready.
        line += " · " + phrase(tx, "merge-with", others=others)
        del options["merge"]
        if not earlier_parts(tx, task):
            options["merge"] = phrase(tx, "merge-only-this")
    line = f"{line} · {link}" if link else line
    show_before_line(tx, task, submission)
    data = MergeQuestion(submission=submission.id, in_group=bool(others), link=link)
    ask(tx, data, line, options, task, loud=not others)


class MergeQuestion(QuestionData):
    kind = QuestionKind.MERGE
    submission: int
    in_group: bool = False  # see merge_in_order.py
    link: str = ""

    def tap(self, tx: Tx, question: Question, key: str) -> str:
        """The button stays until the task moves on, so a held-up merge can be tried again."""
        task = tx.get_one(Task, question.task_id)
        if task.submission_id != self.submission:
            return phrase(tx, "button-void")
        if key != "merge":
            return tap_extra(tx, question, key)
        request_merge(tx, task)
        return phrase(tx, "merging")


def request_merge(tx: Tx, task: Task, after: Sequence[Operation] = ()) -> Operation:
    if task.state is not State.ACCEPTED:
        raise Refused(f"{task.name} is in {task.state}: only accepted work can be merged.")
    if is_remote(tx.get_one(Surface, task.surface_id)) and not open_line(tx, task):
        raise Refused(f"{task.name} is not ready to merge: `hq show {task.name}` says why.")
    earlier = {each.id for each in after}
    for part in earlier_parts(tx, task):
        if (merge := pending_merge(tx, part)) is None:
            raise Refused(phrase(tx, "merge-after", task=task.name, first=part.name))
        earlier.add(merge.id)
    return merge_operation(tx, task, OWNER, sorted(earlier))


def pending_merge(tx: Tx, task: Task) -> Operation | None:
    merges = (each for each in operations_of(tx, task) if each.kind is JobKind.MERGE)
    return next((each for each in merges if each.settled_at is None), None)


def merge_operation(tx: Tx, task: Task, actor: Actor, after: Sequence[int] = ()) -> Operation:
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
        arguments=MergeArguments(submission=task.submission_id, after=after),
        verifier=verifiers[-1],
        stage=Stage.ASKED if after else Stage.WAITING,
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


def evidence_of(tx: Tx, submission: Submission) -> str:
    """What the owner must know of the checks and tests before a tap."""
    checks = _checks(tx, submission) + _second_try(tx, submission)
    proof = proof_on_the_line(language(tx), proof_of(tx, submission))
    return " · ".join(filter(None, (checks, *proof, submission.note)))


def _checks(tx: Tx, submission: Submission) -> str:
    if submission.waived:
        return phrase(tx, "checks-waived", checks=one_line(", ".join(submission.waived), 80))
    return phrase(tx, "checks-passed", count=len(submission.outcomes))


def _second_try(tx: Tx, submission: Submission) -> str:
    flaky = [command for command in submission.failed_at_first if command not in submission.failed]
    if not flaky:
        return ""
    return " · " + phrase(tx, "checks-second-try", checks=one_line(", ".join(flaky), 80))
