"""The pictures and reports that go with a submission."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission, Surface
from hq_core.model.review_files import FileSource, Preview, ReviewFile
from hq_core.model.tasks import Task

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
UNDER_WAY = Preview.ended_at.is_(None)
AWAITS_PREVIEW = exists().where(Preview.submission_id == Task.submission_id, UNDER_WAY)


@dataclass(frozen=True)
class ReviewFiles:
    pictures: list[ReviewFile]  # attached
    reports: list[ReviewFile]
    changed: list[ReviewFile]  # of the preview, each after its picture from the base, if any
    unchanged: list[ReviewFile]

    @property
    def telling(self) -> list[ReviewFile]:
        """The pictures worth a look. One unchanged picture shows that the preview did run."""
        return [*self.pictures, *(self.changed or self.unchanged[:1])]


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES)


def add_review_files(
    tx: Tx, submission_id: int, source: FileSource, files: Mapping[str, str]
) -> None:
    """`files` maps names to blobs."""
    for name, blob in files.items():
        tx.add(ReviewFile(submission_id=submission_id, source=source, name=name, blob=blob))


def review_files_of(tx: Tx, submission_id: int) -> ReviewFiles:
    rows = tx.scalars(select(ReviewFile).filter_by(submission_id=submission_id).order_by("id"))
    found, before = ReviewFiles([], [], [], []), {}
    for file in rows:
        if file.source is FileSource.ATTACHED:
            (found.pictures if is_picture(file.name) else found.reports).append(file)
        elif file.source is FileSource.BEFORE:  # These are stored first.
            before[file.name] = file
        elif (old := before.get(file.name)) and old.blob == file.blob:
            found.unchanged.append(file)
        else:
            found.changed.extend([old, file] if old else [file])
    return found


def request_preview(
    tx: Tx, submission: Submission, surface: Surface, *, for_details: bool = False
) -> None:
    preview = tx.get(Preview, submission.id) or Preview(submission_id=submission.id)
    preview.command, preview.is_for_details = surface.preview, for_details
    preview.ended_at, preview.failure, preview.output = None, "", ""
    tx.add(preview)


def awaits_preview(tx: Tx, task: Task) -> bool:
    preview = tx.get(Preview, task.submission_id) if task.submission_id else None
    return preview is not None and preview.ended_at is None
