"""A submission's pictures and reports, for the producer who judges it."""

from hq_core.base.limits import KIB
from hq_core.base.plain_text import clipped
from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.review_files import Preview, ReviewFile
from hq_core.model.tasks import State, Task
from hq_core.records.delivery.review_files import review_files_of
from workers.agents.handouts import Handouts

REPORT_CHARACTERS = 2000


def files_at_review(tx: Tx, task: Task, handouts: Handouts) -> str:
    if task.state is not State.REVIEW or not task.submission_id:
        return ""
    files, preview = review_files_of(tx, task.submission_id), tx.get(Preview, task.submission_id)

    def path_of(file: ReviewFile) -> str:
        return handouts.put_blob(tx, f"{task.name}/{file.source}/{file.name}", file.blob)

    handouts.pictures += map(path_of, files.telling)
    return render(
        "review_files.md",
        preview=preview,
        pictures=list(map(path_of, files.pictures)),
        changed=list(map(path_of, files.changed)),
        unchanged=list(map(path_of, files.unchanged)),
        reports=[(path_of(file), _start(load_blob(tx, file.blob))) for file in files.reports],
    ).strip()


def _start(content: bytes) -> str:
    start = content[: 16 * KIB]
    if b"\0" in start or start.startswith(b"%PDF"):
        return "`Read` it."
    return clipped(start.decode("utf-8-sig", errors="replace"), REPORT_CHARACTERS)
