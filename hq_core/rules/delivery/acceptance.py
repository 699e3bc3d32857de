"""The producer's verdict on submitted work, and the owner's say where it runs out."""

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actors import OWNER, Actor
from hq_core.model.chat import Form, Question, QuestionKind
from hq_core.model.delivery import Submission
from hq_core.model.tasks import CommentKind, Origin, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import (
    FROM_AGENTS,
    QuestionData,
    ask,
    close_question,
    open_questions,
)
from hq_core.records.delivery.review_files import awaits_preview
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.graph import awaited_names, dependents_of
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.reviews import review_if_wanted, reviewer_at_work
from hq_core.rules.chat.pictures import show_attached
from hq_core.rules.delivery.merges import offer_when_ready
from hq_core.rules.delivery.unchanged import unchanged_surfaces
from hq_core.rules.tasks.close import cancel, close
from hq_core.rules.tasks.delivered_files import deliver_files


def accept(tx: Tx, task: Task, producer: Actor, reason: str, *, to_owner: bool = False) -> None:
    """`to_owner` sends the owner also those files that were made for another task."""
    submission = _under_review(tx, task)
    if submission and (failed := _unwaived(submission)):
        raise Refused(
            f"{task.name} cannot be accepted: HQ saw `{failed[0]}` fail. Use return_task, "
            "recheck if it looks flaky, or ask_waiver if the failure is not this work's fault."
        )
    if awaited := awaited_names(tx, task):
        raise Refused(f"{task.name} waits for {awaited}: a later tact will judge it.")
    if any(asked.kind in FROM_AGENTS for asked in open_questions(tx, task)):
        raise Refused(f"The owner has yet to answer your question about {task.name}.")
    add_comment(tx, task, producer, CommentKind.ACCEPTANCE, reason)
    if submission and task.surface_id and submission.paths:
        move(tx, task, Move.ACCEPT, producer, submission.snapshot.tip)
        offer_when_ready(tx, task)
    else:
        _deliver(tx, task, submission, reason)
        if submission:
            deliver_files(tx, task, submission, to_owner=to_owner)
            show_attached(tx, task, submission)
        close(tx, task, Move.DELIVER, producer)


def return_task(tx: Tx, task: Task, producer: Actor, what: str, why: str) -> bool:
    """Sends work back to its role.

    Returns False when the returns are used up, and the owner was asked instead.
    """
    _under_review(tx, task)
    if task.role is None and task.round < task.last_round:
        raise Refused(f"{task.name} was split and has no role: add a child with create_task.")
    add_comment(tx, task, producer, CommentKind.RETURN, f"{what}\nWhy: {why}")
    if task.round < task.last_round:
        spend_round(tx, task, producer, what)
        return True
    line = phrase(tx, "last-round", task=task.name, title=one_line(task.title, 80), what=what)
    options = {"again": phrase(tx, "one-more-round"), "cancel": phrase(tx, "cancel-task")}
    ask(tx, LastRoundQuestion(), line, options, task)
    record(tx, task, producer, "asked the owner", "the returns are used up")
    return False


def spend_round(tx: Tx, task: Task, actor: Actor, what: str) -> None:
    if task.round >= task.last_round:
        raise Refused(f"{task.name} has had its rounds: return_task will put it to the owner.")
    move(tx, task, Move.RETURN, actor, what)
    task.round += 1


class LastRoundQuestion(QuestionData):
    kind = QuestionKind.LAST_ROUND

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == "cancel":
            cancel(tx, task, OWNER, "after its last round")
            return
        task.last_round += 1
        if task.role:
            spend_round(tx, task, OWNER, "one more round")
        else:
            add_comment(tx, task, OWNER, CommentKind.ANSWER, "One more round.")


def recheck(tx: Tx, task: Task, producer: Actor) -> None:
    """All the checks run again, as one may build on another. A commit gets one second try."""
    submission = _under_review(tx, task)
    if not submission or not _unwaived(submission):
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
    if not submission or not (failed := _unwaived(submission)):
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
        add_comment(
            tx,
            task,
            OWNER,
            CommentKind.ANSWER,
            f"The owner {verdict}: {', '.join(submission.failed)}",
        )
        record(tx, task, OWNER, verdict, ", ".join(submission.failed))
        review_if_wanted(tx, task, submission)


def _under_review(tx: Tx, task: Task) -> Submission | None:
    """The submission that awaits a verdict, or None for a task that was split."""
    if task.state is not State.REVIEW:
        raise Refused(f"{task.name} is in {task.state}: only work in review can be judged.")
    submission = submission_of(tx, task)
    if submission and submission.checked_at is None:
        raise Refused(f"HQ is still checking {task.name}: a later tact will judge it.")
    if awaits_preview(tx, task):
        raise Refused(f"The preview of {task.name} is still running: a later tact will judge it.")
    if reviewer_at_work(tx, task):
        raise Refused(f"A reviewer is reading {task.name}: a later tact will judge it.")
    return submission


def _unwaived(submission: Submission) -> list[str]:
    return [command for command in submission.failed if command not in submission.waived]


def _deliver(tx: Tx, task: Task, submission: Submission | None, reason: str) -> None:
    is_step = task.origin is not Origin.OWNER and bool(task.parent_id or dependents_of(tx, task))
    surfaces = ", ".join(unchanged_surfaces(tx, task))
    key = "unchanged" if surfaces else "delivered"
    heading = phrase(tx, key, task=task.name, title=task.title, surface=surfaces)
    result = submission.summary if submission else reason
    say(tx, f"{heading}\n\n{result}", task, form=Form.MARKDOWN, loud=not is_step)
