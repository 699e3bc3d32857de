"""The one line that says work is ready, with a button bound to its commit."""

from sqlalchemy import select

from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Message, Question
from hq_core.model.delivery import Submission, Surface
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import ask, close_question, open_questions
from hq_core.rules.chat.merge_buttons import extra_options

MERGE = "merge"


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
    options = {MERGE: phrase(tx, "merge"), **extra_options(tx)}
    line = f"{line} · {link}" if link else line
    ask(tx, MERGE, line, options, task, data={"submission": submission.id})


def open_line(tx: Tx, task: Task) -> Question | None:
    return next((each for each in open_questions(tx, task) if each.kind == MERGE), None)


def withdraw_line(tx: Tx, task: Task) -> None:
    if line := open_line(tx, task):
        close_question(tx, line)


def message_of(tx: Tx, question: Question | None) -> Message | None:
    return tx.get_one(Message, question.message_id) if question else None


def allowances(tx: Tx, task: Task, kind: str, answer: str) -> set[str]:
    """What the owner has let through for this task, by a tap on a question that listed it."""
    tapped = select(Question.data).filter_by(task_id=task.id, kind=kind, answer=answer)
    return {each for data in tx.scalars(tapped) for each in data.get("allows", ())}


def _checks(tx: Tx, submission: Submission) -> str:
    if submission.waived:
        return phrase(tx, "checks-waived", checks=one_line(", ".join(submission.waived), 80))
    return phrase(tx, "checks-passed", count=len(submission.outcomes))


def _second_try(tx: Tx, submission: Submission) -> str:
    flaky = [command for command in submission.failed_at_first if command not in submission.failed]
    if not flaky:
        return ""
    return " · " + phrase(tx, "checks-second-try", checks=one_line(", ".join(flaky), 80))
