"""How a submission's pictures and reports reach the owner. None of them makes a sound."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Question, QuestionKind
from hq_core.model.delivery import Submission, Surface
from hq_core.model.review_files import FileSource, Preview, ReviewFile
from hq_core.model.tasks import Task
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.delivery.review_files import (
    ReviewFiles,
    is_picture,
    request_preview,
    review_files_of,
)


def show_before_line(tx: Tx, task: Task, submission: Submission) -> None:
    """A line that is withdrawn and offered again does not repeat its pictures."""
    lines = tx.scalars(select(Question.data).filter_by(task_id=task.id, kind=QuestionKind.MERGE))
    if any(line["submission"] == submission.id for line in lines):
        return
    files, preview = review_files_of(tx, submission.id), tx.get(Preview, submission.id)
    _send(tx, task, files, files.telling)
    if preview and preview.failure:
        say(tx, _failure(tx, task, preview), task, loud=False)


def show_attached(tx: Tx, task: Task, submission: Submission) -> None:
    """For work that has no merge line."""
    files = review_files_of(tx, submission.id)
    _send(tx, task, files, [*files.pictures, *files.reports])


def show_with_details(tx: Tx, task: Task, submission: Submission) -> None:
    """A preview that failed, or that is not the surface's present one, is run again."""
    files, preview = review_files_of(tx, submission.id), tx.get(Preview, submission.id)
    surface = tx.get_one(Surface, task.surface_id)
    _send(tx, task, files, files.reports)
    if preview and preview.ended_at and not preview.failure and preview.command == surface.preview:
        show_preview(tx, task, preview)
    elif preview and not preview.ended_at:
        preview.is_for_details = True
    elif surface.preview:
        request_preview(tx, submission, surface, for_details=True)


def show_preview(tx: Tx, task: Task, preview: Preview) -> None:
    files = review_files_of(tx, preview.submission_id)
    _send(tx, task, files, [*files.changed, *files.unchanged])
    if preview.failure:
        say(tx, f"{_failure(tx, task, preview)}\n\n{preview.output}".strip(), task, loud=False)


def _failure(tx: Tx, task: Task, preview: Preview) -> str:
    return phrase(tx, "preview-failed", task=task.name, reason=preview.failure)


def _send(tx: Tx, task: Task, files: ReviewFiles, chosen: Sequence[ReviewFile]) -> None:
    for file in chosen:
        if file in files.unchanged:
            key = "picture-unchanged"
        elif file.source is FileSource.BEFORE:
            key = "picture-before"
        else:
            key = "picture-after" if file.source is FileSource.AFTER else "picture-attached"
        caption = phrase(tx, key, task=task.name, name=file.name)
        form = Form.PHOTO if is_picture(file.name) else Form.DOCUMENT
        say(tx, caption, task, form=form, file_name=file.name, blob=file.blob, loud=False)
