"""What an incarnation can do to its task, and what follows when it ends."""

from collections.abc import Mapping

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ, OWNER
from hq_core.model.chat import Question, QuestionKind
from hq_core.model.review_files import FileSource
from hq_core.model.tasks import CommentKind, Origin, Task
from hq_core.model.team import Run, RunState
from hq_core.records.actions.lookups import is_private_work
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question
from hq_core.records.delivery.review_files import add_review_files
from hq_core.records.delivery.snapshots import snapshot_work
from hq_core.records.delivery.work import Change, Work
from hq_core.records.inbox.notices import file_notice
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.tasks.graph import add_blocker
from hq_core.records.tasks.records import add_comment, file_task, find_task, record
from hq_core.records.tasks.retries import PAUSES, count_failure, park
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.reviews import report_findings, submission_to_review
from hq_core.records.team.roles import Role, find_role
from hq_core.records.team.runs import end_run
from hq_core.rules.delivery.freeze import freeze
from hq_core.rules.steering.phases import checkpoint, end_phase
from hq_core.rules.steering.takeover import finish_takeover
from hq_core.rules.surfaces.drafts import is_repair, repair_broken_setup, report_repair
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.sites import withdraw_site_question

QUESTIONS = 3
REBIRTHS = 12


def role_of_run(tx: Tx, run: Run) -> Role:
    """A role can gain the open web while its private work is closed or waits, and that goes on."""
    role = find_role(tx, run.goal_id, run.role)
    if role.could_leak and is_private_work(tx, tx.get_one(Task, run.task_id)):
        return role.model_copy(update={"open_web": False})
    return role


def own_task(tx: Tx, run: Run, name: str | None = None) -> Task:
    task = tx.get_one(Task, run.task_id)
    if name is not None and find_task(tx, name) is not task:
        raise Refused(f"{name} is not yours: your task is {task.name}.")
    if task.controller != run.name:
        raise Refused(f"{task.name} is now {task.state}, and no longer yours. Stop.")
    return task


def store_work(tx: Tx, run: Run, work: Work) -> None:
    """Stores a snapshot, also after a cancellation, which must destroy no work."""
    task = tx.get_one(Task, run.task_id)
    before = task.snapshot_id
    snapshot_work(tx, task, run.name, work)
    run.left_trace |= task.snapshot_id != before


def comment(tx: Tx, run: Run, text: str) -> None:
    task = own_task(tx, run)
    add_comment(tx, task, run.actor, CommentKind.COMMENT, text)
    run.left_trace = True
    checkpoint(tx, run, task)


def submit(
    tx: Tx,
    run: Run,
    summary: str,
    work: Work,
    change: Change,
    files: Mapping[str, str],
    attached: Mapping[str, str] | None = None,
) -> None:
    """What a reviewer attaches goes with the work that it reviewed."""
    task = own_task(tx, run)
    if is_repair(tx, task):
        report_repair(tx, task, summary)
        add_comment(tx, task, run.actor, CommentKind.SUBMISSION, summary)
        run.left_trace = True
        return
    if submission := submission_to_review(tx, task):
        report_findings(tx, task, run.actor, summary)
    else:
        submission = freeze(tx, task, run.actor, summary, work, change, files)
    add_review_files(tx, submission.id, FileSource.ATTACHED, attached or {})
    add_comment(tx, task, run.actor, CommentKind.SUBMISSION, summary)
    run.left_trace = True


def ask_question(tx: Tx, run: Run, question: str) -> None:
    """The task waits for the answer. Its fourth question, and any later one, goes to the owner."""
    task = own_task(tx, run)
    withdraw_site_question(tx, task)
    add_comment(tx, task, run.actor, CommentKind.QUESTION, question)
    run.left_trace = True
    move(tx, task, Move.LET_GO, run.actor, "it asked a question")
    task.questions += 1
    if task.questions <= QUESTIONS:
        item = file_task(
            tx, task.goal_id, Origin.ROLE, run.actor, question, body=question, about=task
        )
        add_blocker(tx, task, item)
        return
    options = {"decide": phrase(tx, "let-it-decide"), "cancel": phrase(tx, "cancel-task")}
    line = phrase(tx, "question", task=task.name, question=question)
    ask(tx, RoleQuestion(question=question), line, options, task)


class RoleQuestion(QuestionData):
    kind = QuestionKind.ROLE
    question: str

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        task = tx.get_one(Task, question.task_id)
        close_question(tx, question, key)
        if key == "cancel":
            cancel(tx, task, OWNER)
        else:
            _record_owner_answer(tx, task, "Use your own judgement, and say what you chose.")


def answer_role(tx: Tx, question: Question, text: str) -> None:
    """What the owner types is an answer for the role, even if it reads like a button's key."""
    close_question(tx, question)
    _record_owner_answer(tx, tx.get_one(Task, question.task_id), text)


def _record_owner_answer(tx: Tx, task: Task, text: str) -> None:
    add_comment(tx, task, OWNER, CommentKind.ANSWER, text)
    record(tx, task, OWNER, "answered the question")


def close_incarnation(tx: Tx, run: Run, state: RunState, reason: str = "") -> None:
    task = tx.get_one(Task, run.task_id)
    end_run(tx, run, state, reason)
    end_phase(tx, run)
    finish_takeover(tx, task, run)


def end_incarnation(tx: Tx, run_id: int, ending: Ending) -> None:
    """Ends an incarnation that neither submitted nor asked. Its task opens for a successor."""
    run = tx.get_one(Run, run_id)
    task = tx.get_one(Task, run.task_id)
    if task.controller == run.name:
        move(tx, task, Move.LET_GO, HQ, f"{run.name} ended: {ending.reason}")
        _count(tx, run, task, ending)
    close_incarnation(tx, run, RunState(ending.cause), ending.reason)


def _count(tx: Tx, run: Run, task: Task, ending: Ending) -> None:
    if ending.cause is Cause.INTERRUPTED:
        return
    if run.left_trace and ending.cause is not Cause.OUTAGE:
        task.failures, task.rebirths = 0, task.rebirths + 1
        if task.rebirths >= REBIRTHS:
            park(tx, task, f"{REBIRTHS} runs in a row ended without submitting")
        return
    count_failure(tx, task, ending)
    if task.failures > len(PAUSES) and ending.cause is Cause.OUTAGE:
        repair_broken_setup(tx, task)
    if task.failures == 2 and ending.cause is not Cause.OUTAGE:
        file_notice(tx, task, "no_trace", reason=ending.reason)
