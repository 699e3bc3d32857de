"""A reviewer with a clean context: a plain task on another's frozen commit, before its verdict."""

from sqlalchemy import exists, select
from sqlalchemy.orm import aliased

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ, Actor
from hq_core.model.delivery import Submission, Surface
from hq_core.model.roles import Review
from hq_core.model.tasks import PARTS, CommentKind, Origin, State, Task
from hq_core.records.tasks.records import add_comment, file_task, record
from hq_core.records.tasks.transitions import Move, move

REVIEWER = "reviewer"
UNDER_WAY = Review.ended_at.is_(None)
AWAITS_FINDINGS = exists().where(Review.submission_id == Task.submission_id, UNDER_WAY)

_work = aliased(Task)
_AWAITED = exists().where(
    _work.id == Task.about_id,
    _work.state == State.REVIEW,
    _work.submission_id == Review.submission_id,
)
_IDLE = Task.state.not_in([State.OPEN, State.WORKING]) | Task.role.is_(None)
_OBSOLETE = select(Task).join(Review, Review.task_id == Task.id).where(UNDER_WAY, _IDLE | ~_AWAITED)


def ask_review(tx: Tx, task: Task, asker: Actor, focus: str = "") -> Task:
    submission = tx.get(Submission, task.submission_id) if task.submission_id else None
    if task.state is not State.REVIEW or submission is None:
        raise Refused(f"{task.name} has no submitted work in review, so there is nothing to read.")
    if earlier := _review_of(tx, submission):
        fate = "has had its review: judge it" if earlier.ended_at else "is being reviewed"
        raise Refused(f"This commit of {task.name} {fate}.")
    title = f"Review {task.name}: {task.title}"
    own = file_task(tx, task.goal_id, Origin.HQ, asker, title, about=task)
    parts = render("review_task.md", task=task, submission=submission, focus=focus).split("\n\n")
    for part, text in zip(PARTS, parts, strict=True):
        setattr(own, part, text)
    own.role, own.surface_id, own.specified_at = REVIEWER, task.surface_id, tx.now
    own.base_branch = task.base_branch
    move(tx, own, Move.COMMISSION, HQ)
    tx.add(Review(task_id=own.id, submission_id=submission.id))
    record(tx, task, asker, "asked for a review", own.name)
    return own


def review_if_wanted(tx: Tx, task: Task, submission: Submission) -> None:
    """Asks for a review if the surface wants one.

    Work whose checks fail goes back unread, which costs nothing.
    """
    surface = tx.get(Surface, task.surface_id) if task.surface_id else None
    if not (surface and surface.wants_review and submission.paths and submission.checked_at):
        return
    is_current = task.state is State.REVIEW and task.submission_id == submission.id
    if is_current and not submission.unwaived and not _review_of(tx, submission):
        ask_review(tx, task, HQ)


def reviewer_at_work(tx: Tx, task: Task) -> Task | None:
    """The review that the verdict on this task waits for."""
    reviews = select(Task).join(Review, Review.task_id == Task.id)
    return tx.scalar(reviews.where(Review.submission_id == task.submission_id, UNDER_WAY))


def submission_to_review(tx: Tx, own: Task) -> Submission | None:
    """The submission that the task `own` reviews, or None if it is no review."""
    review = tx.get(Review, own.id) if own.about_id else None
    return tx.get_one(Submission, review.submission_id) if review else None


def task_with_words(tx: Tx, task: Task) -> Task:
    """A reviewer reads the owner's words on the task that it reviews."""
    submission = submission_to_review(tx, task)
    return tx.get_one(Task, submission.task_id) if submission else task


def report_findings(tx: Tx, own: Task, reviewer: Actor, findings: str) -> None:
    """Hands a reviewer's findings to the producer.

    They need no acceptance: the producer weighs them in its verdict on the work.
    """
    task = task_with_words(tx, own)
    add_comment(tx, task, reviewer, CommentKind.REVIEW, findings)
    record(tx, task, reviewer, "reviewed", own.name)
    task.revision += 1
    tx.get_one(Review, own.id).ended_at = tx.now
    move(tx, own, Move.REPORT, HQ, f"to {task.name}")


def obsolete_reviews(tx: Tx) -> list[Task]:
    """The reviews under way that were cancelled, or whose commit no longer awaits a verdict."""
    return list(tx.scalars(_OBSOLETE))


def _review_of(tx: Tx, submission: Submission) -> Review | None:
    return tx.scalar(select(Review).filter_by(submission_id=submission.id))
