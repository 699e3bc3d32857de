"""What was asked and what was done, with the diff and the surface's preview."""

from collections.abc import Mapping

from sqlalchemy import select

from hq_core.base.plain_text import clipped, ending, printable
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form
from hq_core.model.delivery import Submission, Surface
from hq_core.model.jobs import JobKind
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.inbox.words import words_of
from hq_core.records.jobs.endings import Ending
from hq_core.records.jobs.leases import add_job, has_live_job

SECTION_CHARACTERS = 1500


def show_details(tx: Tx, task: Task) -> None:
    submission = tx.get_one(Submission, task.submission_id)
    checks = [
        phrase(tx, "details-check", command=each.command, code=str(each.exit_code))
        for each in map(Outcome.model_validate, submission.outcomes)
    ]
    sections = {
        "details-asked": "\n".join(words.text for words in words_of(tx, task)) or task.outcome,
        "details-done": submission.summary,
        "details-checks": "\n".join(checks),
    }
    shown = [
        f"{phrase(tx, key)}\n{clipped(text, SECTION_CHARACTERS)}"
        for key, text in sections.items()
        if text
    ]
    say(tx, "\n\n".join([f"{task.name} {task.title}", *shown]), task, loud=False)
    name, diff = f"{task.name}.diff", store_blob(tx, submission.diff.encode())
    say(tx, "", task, form=Form.DOCUMENT, file_name=name, blob=diff, loud=False)
    surface = tx.get_one(Surface, task.surface_id)
    if surface.preview and not tx.scalar(select(has_live_job(JobKind.PREVIEW, submission.id))):
        add_job(tx, JobKind.PREVIEW, submission.id, f"preview {task.name}", surface.id)


def show_preview(
    tx: Tx, submission_id: int, pictures: Mapping[str, str], problem: str, output: str = ""
) -> None:
    """`pictures` maps names to blobs. A browser can fail and exit with 0, and only say why."""
    task = tx.get_one(Task, tx.get_one(Submission, submission_id).task_id)
    for name, blob in pictures.items():
        say(tx, f"{task.name} {name}", task, form=Form.PHOTO, file_name=name, blob=blob, loud=False)
    if problem or not pictures:
        reason = problem or phrase(tx, "preview-empty")
        line = phrase(tx, "preview-failed", task=task.name, reason=reason)
        said = printable(ending(output.strip(), SECTION_CHARACTERS))
        say(tx, f"{line}\n\n{said}".strip(), task, loud=False)


def preview_lost(tx: Tx, submission_id: int, how: Ending) -> None:
    show_preview(tx, submission_id, {}, how.reason)
