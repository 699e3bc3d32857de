"""Runs a surface's `preview` on a frozen commit, and sends the pictures that it makes."""

import stat
from pathlib import Path

from hq_core.chat.details import show_preview
from hq_core.delivery.snapshots import work_of
from hq_core.delivery.tables import Submission, Surface
from hq_core.limits import PREVIEW_PICTURE_BYTES, PREVIEW_PICTURES
from hq_core.plain_text import ending
from hq_core.storage.blobs import store_blob
from workers.gateway.reach import Reach
from workers.jobs.context import JobContext
from workers.sandbox import clone_files
from workers.workshop import Workshop

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        work = work_of(tx, tx.get_one(Submission, context.job.subject_id).snapshot)
        surface = tx.get_one(Surface, context.job.surface_id)
    workshop = Workshop.open(context.db, context.settings, context.scratch, surface, work)
    clone, outcome = workshop.clone.path, workshop.set_up()
    before = _pictures_in(clone)
    if outcome is None:
        (outcome,) = workshop.site.run([surface.preview], Reach(workshop.named_hosts))
    made = sorted(path for path, at in _pictures_in(clone).items() if before.get(path) != at)
    with context.db.read() as tx:
        pictures = {
            path.replace("/", "-"): store_blob(tx, _read(clone, path))
            for path in made[:PREVIEW_PICTURES]
        }
    failure = f"{outcome.command} → {outcome.exit_code}: {ending(outcome.output, 300)}"
    with context.finish() as tx:
        show_preview(tx, context.job.subject_id, pictures, "" if outcome.passed else failure)


def _pictures_in(clone: Path) -> dict[str, int]:
    """Each with the time of its last change. A link is none, as it could name a host's file."""
    return {
        path: status.st_mtime_ns
        for path, status in clone_files.listing(clone).items()
        if path.lower().endswith(SUFFIXES)
        and stat.S_ISREG(status.st_mode)
        and 0 < status.st_size <= PREVIEW_PICTURE_BYTES
    }


def _read(clone: Path, path: str) -> bytes:
    with clone_files.opened(clone, path) as file:
        return file.read()
