"""What people do on the forge is reflected here."""

from datetime import datetime

from sqlalchemy import exists, select

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.actors import HQ
from hq_core.model.chat import QuestionKind
from hq_core.model.delivery import Operation, Stage, Submission
from hq_core.model.forges import PullRequest, Standing
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import CLOSED, CommentKind, State, Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import WAITS_FOR_OWNER, open_questions, withdraw_questions
from hq_core.records.delivery.contributions import ON_THE_FORGE
from hq_core.records.delivery.merge_records import standing_merges
from hq_core.records.delivery.operations import SubmissionArguments, request_operation, settle
from hq_core.records.delivery.snapshots import add_snapshot
from hq_core.records.delivery.surfaces import merge_queue
from hq_core.records.delivery.work import Change, Work
from hq_core.records.forges.pulls import poll_soon, pull_of, stop_polling
from hq_core.records.tasks.records import add_comment, record
from hq_core.records.tasks.transitions import Move, move
from hq_core.rules.delivery.freeze import add_submission
from hq_core.rules.delivery.merge_line import merge_operation
from hq_core.rules.delivery.merges import offer_when_ready, record_landing, record_merge
from hq_core.rules.delivery.publication import request_publishing
from hq_core.rules.delivery.setbacks import clash_setback, send_back
from hq_core.rules.delivery.undos import Landing, record_undo, request_undo
from hq_core.rules.forges.feedback import file_feedback


def is_on_offer(tx: Tx, pull: PullRequest) -> bool:
    """Whether the pull request holds the work that the task has had accepted."""
    task = tx.get_one(Task, pull.task_id)
    if pull.undoes or task.state is not State.ACCEPTED:
        return False
    return tx.get_one(Submission, task.submission_id).snapshot_id == pull.snapshot_id


def resume_publishing(tx: Tx, _: datetime) -> None:
    """A restore stops each operation, which could leave accepted work waiting for nothing."""
    is_busy = exists().where(Operation.task_id == Task.id, Operation.settled_at.is_(None))
    idle = select(Task).where(Task.state == State.ACCEPTED, ~WAITS_FOR_OWNER, ~is_busy)
    for task in tx.scalars(idle).all():
        pull = pull_of(tx, task)
        if not (pull and pull.poll_at and is_on_offer(tx, pull)):
            offer_when_ready(tx, task)


def note_merge(tx: Tx, pull: PullRequest, commit: str) -> None:
    """Marks the pull request as merged. From now on, polls watch the base's CI."""
    pull.standing, pull.head, pull.head_at = Standing.MERGED, commit, tx.now
    poll_soon(tx, pull)


def on_external_merge(tx: Tx, pull: PullRequest, landing: Landing) -> None:
    task = tx.get_one(Task, pull.task_id)
    record(tx, task, HQ, "merged on the forge", pull.url)
    note_merge(tx, pull, landing[1])
    if pull.undoes:
        if any(merge.id == pull.undoes for merge in standing_merges(tx, task)):
            record_undo(tx, request_undo(tx, task, HQ, merge_id=pull.undoes), landing)
    elif is_on_offer(tx, pull):
        record_merge(tx, merge_operation(tx, task, HQ), landing)
    elif all(merge.result["after"] != landing[1] for merge in standing_merges(tx, task)):
        record_landing(tx, _early_merge(tx, task, pull), landing)
        if task.state is State.CANCELLED:
            move(tx, task, Move.MERGE_ANYWAY, HQ, landing[1])
            task.snapshot_id = task.branch = None
            return
        file_feedback(tx, pull, "merged_early")
        if task.state is State.ACCEPTED:
            withdraw_questions(tx, task)
            request_publishing(tx, task)


def _early_merge(tx: Tx, task: Task, pull: PullRequest) -> Operation:
    """Someone merged what the pull request held, though the task had moved on."""
    offered = select(Submission.id).filter_by(task_id=task.id, snapshot_id=pull.snapshot_id)
    operation, _ = request_operation(
        tx,
        task,
        HQ,
        kind=JobKind.MERGE,
        key=f"merge pull request {pull.id}",
        target=merge_queue(task),
        arguments=SubmissionArguments(submission=tx.scalar(offered) or task.submission_id),
        verifier=None,
    )
    return operation


def on_external_close(tx: Tx, pull: PullRequest) -> None:
    """Someone closed the pull request.

    The owner is asked what follows, once there is accepted work to offer.
    """
    task = tx.get_one(Task, pull.task_id)
    if pull.undoes or pull.standing is Standing.CLOSING or task.state in CLOSED:
        stop_polling(pull, Standing.CLOSED)
        record(tx, task, HQ, "pull request closed", pull.url)
        return
    stop_polling(pull, Standing.REJECTED)
    record(tx, task, HQ, "closed on the forge", pull.url)
    if task.state is State.ACCEPTED:
        withdraw_questions(tx, task)
        request_publishing(tx, task)
    else:
        say(tx, phrase(tx, "pull-closed-early", task=task.name, link=pull.url), task, loud=False)


def on_external_push(tx: Tx, pull: PullRequest) -> None:
    """Someone pushed to the pull request's branch.

    Publishing takes the commits in; if that has failed, the owner has already been asked.
    """
    task = tx.get_one(Task, pull.task_id)
    if not any(question.kind is QuestionKind.PUBLISH for question in open_questions(tx, task)):
        request_publishing(tx, task)


def adopt_external_commits(
    tx: Tx, operation: Operation, pull_id: int, head: str, work: Work, change: Change | list[str]
) -> None:
    """`work` holds a person's commits up to `head`. It is checked and judged like any other.

    `change` is the paths in conflict, if those commits did not merge with the role's.
    """
    task, pull = tx.get_one(Task, operation.task_id), tx.get_one(PullRequest, pull_id)
    pull.theirs = pull.head = head
    pull.head_at, pull.snapshot_id = tx.now, None
    snapshot = add_snapshot(tx, task, ON_THE_FORGE, work)
    if isinstance(change, list):
        send_back(tx, operation, clash_setback(change))
        return
    settle(tx, operation, Stage.WITHDRAWN, reason="a person has pushed to its branch")
    earlier = tx.get_one(Submission, task.submission_id)
    move(tx, task, Move.RECONSIDER, HQ, f"a person pushed {head}")
    add_comment(tx, task, HQ, CommentKind.COMMENT, render("notices/person_pushed.md", pull=pull))
    add_submission(tx, task, snapshot, earlier.summary, change, files={})
    say(tx, phrase(tx, "person-pushed", task=task.name), task, loud=False)
