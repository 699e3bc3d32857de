"""What goes with a change: whether its checks still count, the verdict, pictures and reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hq_core.base.plain_text import one_line, printable
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.review_files import FileSource, Preview
from hq_core.model.tasks import CommentKind, State, Task
from hq_core.records.chat.language import translated
from hq_core.records.delivery.proof import proof_of
from hq_core.records.delivery.review_files import is_picture, review_files_of
from hq_core.records.delivery.snapshots import latest_snapshot
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.tasks.opened_pages import opened_pages
from hq_core.records.tasks.records import comments_of
from hq_core.views.review.output import output_html

TEMPLATES, STATIC = (Path(__file__).with_name(name) for name in ("templates", "static"))
# What review.html needs, apart from `linked`, which differs between the dashboard and the file.
FILTERS: dict[str, Any] = {each.__name__: each for each in (one_line, printable, output_html)}
LISTED_PAGES = 100
_DECIDED_ON = (State.REVIEW, State.ACCEPTED, State.DONE)


@dataclass(frozen=True)
class Attached:
    name: str
    blob: str
    moment: str = ""  # of a preview's picture: before, after or unchanged

    @property
    def picture_type(self) -> str | None:
        suffix = self.name.lower().rpartition(".")[2].replace("jpg", "jpeg")
        return f"image/{suffix}" if is_picture(self.name) else None


@dataclass(frozen=True)
class Review:
    is_old: bool  # the work has been sent back since, or has changed
    is_alarming: bool
    is_accepted: bool
    verdict: str  # the producer's, on this very submission
    attached: list[Attached]
    preview_failure: str
    pages: list[str]  # the first of the web pages that its roles opened
    more_pages: int


def standing_submission(tx: Tx, task: Task) -> Submission | None:
    """The submission, unless newer work has taken its place."""
    submission = submission_of(tx, task)
    if submission is None or task.state in _DECIDED_ON:
        return submission
    snapshot = latest_snapshot(tx, task)
    return None if snapshot and snapshot.tip != submission.snapshot.tip else submission


def review_of(tx: Tx, task: Task) -> Review | None:
    if (submission := submission_of(tx, task)) is None:
        return None
    verdict = None
    for comment in comments_of(tx, task):
        if comment.kind is CommentKind.SUBMISSION:
            verdict = None
        elif comment.kind in (CommentKind.ACCEPTANCE, CommentKind.RETURN):
            verdict = comment
    preview, pages = tx.get(Preview, submission.id), opened_pages(tx, task)
    is_sent_back = task.state in (State.OPEN, State.WORKING, State.BACKLOG)
    return Review(
        is_old=is_sent_back or standing_submission(tx, task) is None,
        is_alarming=proof_of(tx, submission).is_alarming,
        is_accepted=verdict is not None and verdict.kind is CommentKind.ACCEPTANCE,
        verdict=translated(tx, verdict.text) if verdict else "",
        attached=attached_to(tx, submission),
        preview_failure=preview.failure if preview else "",
        pages=pages[:LISTED_PAGES],
        more_pages=len(pages[LISTED_PAGES:]),
    )


def attached_to(tx: Tx, submission: Submission) -> list[Attached]:
    files = review_files_of(tx, submission.id)
    moments = {FileSource.BEFORE: "before", FileSource.AFTER: "after"}
    return [
        Attached(
            file.name,
            file.blob,
            "unchanged" if file in files.unchanged else moments.get(file.source, ""),
        )
        for file in (*files.telling, *files.reports)
    ] + [Attached(name, blob) for name, blob in submission.files.items()]
