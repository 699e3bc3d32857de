"""The producer's verdict on submitted work, and the owner's say where it runs out."""

from hq_core.base.errors import Refused
from hq_core.base.limits import NOTE_CHARACTERS, TITLE_CHARACTERS
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.delivery import Submission
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import (
    FROM_AGENTS,
    QuestionData,
    ask,
    close_question,
    open_questions,
)
from hq_core.records.delivery.proof import awaits_proof
from hq_core.records.delivery.review_files import awaits_preview
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.graph import awaited_names
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.reviews import review_if_wanted, reviewer_at_work
from hq_core.rules.chat.details import show_details
from hq_core.rules.delivery.accepted_work import close_quietly, pass_on
from hq_core.rules.tasks.close import cancel


def accept(
    tx: Tx,
    task: Task,
    producer: Actor,
    reason: str,
    *,
    title: str = "",
    note: str = "",
    to_owner: bool = False,
    quiet: bool = False,
) -> None:
    submission = _under_review(tx, task)
    if submission and (failed := submission.unwaived):
        raise Refused(
            f"{task.name} cannot be accepted: HQ saw `{failed[0]}` fail. Use return_task, "
            "recheck if it looks flaky, or ask_waiver if the failure is not this work's fault."
        )
    _require_unblocked(tx, task)
    if any(asked.kind in FROM_AGENTS for asked in open_questions(tx, task)):
        raise Refused(f"The owner has yet to answer your question about {task.name}.")
    if (title := one_line(title, TITLE_CHARACTERS)) and title != task.title:
        record(tx, task, producer, "retitled", f"from: {task.title}")
        task.title = title
    if not quiet:
        pass_on(tx, task, producer, reason, one_line(note, NOTE_CHARACTERS), to_owner=to_owner)
    elif note.strip() or to_owner:
        raise Refused("With quiet the owner gets no note and no file: choose one or the other.")
    else:
        close_quietly(tx, task, producer, reason)


def return_task(tx: Tx, task: Task, producer: Actor, what: str, why: str) -> bool:
    """Sends work back to its role.

    Returns False when the returns are used up, and the owner was asked instead.
    """
    submission = _under_review(tx, task)
    if task.role is None and task.round < task.last_round:
        raise Refused(f"{task.name} was split and has no role: add a child with create_task.")
    add_comment(tx, task, producer, CommentKind.RETURN, f"{what}\nWhy: {why}")
    if task.round < task.last_round:
        spend_round(tx, task, producer, what)
        return True
    line = phrase(tx, "last-round", task=task.name, title=one_line(task.title, 80), what=what)
    if submission:
        show_details(tx, task)
    # Taking the work is offered under the work itself, so the question stays a choice of two.
    shown = LastRoundQuestion(submission=task.submission_id)
    take = phrase(tx, "take-and-waive" if submission and submission.unwaived else "take-as-is")
    offer = phrase(tx, "take-offer", task=task.name)
    ask(tx, shown, offer, {"take": take}, task, holds=False, loud=False)
    options = {"again": phrase(tx, "one-more-round"), "cancel": phrase(tx, "cancel-task")}
    ask(tx, shown, line, options, task)
    record(tx, task, producer, "asked the owner", "the returns are used up")
    return False


def spend_round(tx: Tx, task: Task, actor: Actor, what: str) -> None:
    if task.round >= task.last_round:
        raise Refused(f"{task.name} has had its rounds: return_task will put it to the owner.")
    move(tx, task, Move.RETURN, actor, what)
    task.round += 1


class LastRoundQuestion(QuestionData):
    kind = QuestionKind.LAST_ROUND
    submission: int | None = None  # that the owner was shown

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        for each in open_questions(tx, task):
            if each.kind is self.kind:
                close_question(tx, each, key)
        if key == "take":
            self._take_as_is(tx, task)
            return
        if key == "cancel":
            cancel(tx, task, OWNER, "after its last round")
            return
        task.last_round += 1
        if task.role:
            spend_round(tx, task, OWNER, "one more round")
        else:
            add_comment(tx, task, OWNER, CommentKind.ANSWER, "One more round.")

    def _take_as_is(self, tx: Tx, task: Task) -> None:
        if task.submission_id != self.submission:
            raise Refused(phrase(tx, "button-void"))
        _require_unblocked(tx, task)
        if (submission := _under_review(tx, task)) and (failed := submission.unwaived):
            submission.waived = list(submission.failed)
            record(tx, task, OWNER, "waived", ", ".join(failed))
        taken = phrase(tx, "taken-as-is")
        pass_on(tx, task, OWNER, taken, taken if submission else "")


def recheck(tx: Tx, task: Task, producer: Actor) -> None:
    """All the checks run again, as one may build on another. A commit gets one second try."""
    submission = _under_review(tx, task)
    if not submission or not submission.unwaived:
        raise Refused(f"No check of {task.name} is failing, so there is nothing to run again.")
    if submission.failed_at_first:
        raise Refused(f"{task.name} has failed twice: use return_task or ask_waiver.")
    if any(question.holds for question in open_questions(tx, task)):
        raise Refused(f"The owner has yet to answer a question about {task.name}.")
    record(tx, task, producer, "had the checks run again", ", ".join(submission.failed))
    submission.failed_at_first, submission.checked_at = submission.failed, None
    submission.outcomes, submission.failed, submission.failed_on_base = [], [], []
    task.revision += 1


def ask_waiver(tx: Tx, task: Task, producer: Actor, why: str) -> None:
    submission = _under_review(tx, task)
    if not submission or not (failed := submission.unwaived):
        raise Refused(f"No check of {task.name} is failing, so there is nothing to waive.")
    line = phrase(
        tx,
        "waiver",
        task=task.name,
        checks=", ".join(one_line(command, 80) for command in failed),
        base="fails" if set(failed) <= set(submission.failed_on_base) else "passes",
        why=why,
    )
    options = {"waive": phrase(tx, "waive"), "keep": phrase(tx, "keep-check")}
    ask(tx, WaiverQuestion(), line, options, task)
    record(tx, task, producer, "asked the owner", "to waive a check")


class WaiverQuestion(QuestionData):
    kind = QuestionKind.WAIVER

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        submission = tx.get_one(Submission, task.submission_id)
        if key == "waive":
            submission.waived = list(submission.failed)
        verdict = "waived" if key == "waive" else "refused to waive"
        checks = ", ".join(submission.failed)
        add_comment(tx, task, OWNER, CommentKind.ANSWER, f"The owner {verdict}: {checks}")
        record(tx, task, OWNER, verdict, checks)
        review_if_wanted(tx, task, submission)


def _under_review(tx: Tx, task: Task) -> Submission | None:
    """The submission that awaits a verdict, or None for a task that was split."""
    if task.state is not State.REVIEW:
        raise Refused(f"{task.name} is in {task.state}: only work in review can be judged.")
    submission = submission_of(tx, task)
    if submission and (submission.checked_at is None or awaits_proof(tx, task)):
        raise Refused(f"HQ is still checking {task.name}: a later tact will judge it.")
    if awaits_preview(tx, task):
        raise Refused(f"The preview of {task.name} is still running: a later tact will judge it.")
    if reviewer_at_work(tx, task):
        raise Refused(f"A reviewer is reading {task.name}: a later tact will judge it.")
    return submission


def _require_unblocked(tx: Tx, task: Task) -> None:
    if awaited := awaited_names(tx, task):
        raise Refused(f"{task.name} waits for {awaited}: a later tact will judge it.")
