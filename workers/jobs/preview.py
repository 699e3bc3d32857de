"""Runs a surface's `preview` on a frozen commit, and sends the pictures that it makes."""

import stat
from pathlib import Path

from hq_core.base.limits import MIB, PREVIEW_PICTURE_BYTES, PREVIEW_PICTURES
from hq_core.base.plain_text import one_line
from hq_core.base.storage.blobs import store_blob
from hq_core.model.delivery import Submission, Surface
from hq_core.records.chat.language import phrase
from hq_core.records.delivery.snapshots import work_of
from hq_core.rules.chat.details import show_preview
from workers.base.job_context import JobContext
from workers.network.reach import Reach
from workers.sandbox import clone_files
from workers.workspace.workshop import Workshop

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        work = work_of(tx, tx.get_one(Submission, context.job.subject_id).snapshot)
        surface = tx.get_one(Surface, context.job.surface_id)
    workshop = Workshop.open(context.db, context.settings, context.scratch, surface, work)
    clone, outcome = workshop.clone.path, workshop.set_up()
    before = _pictures_in(clone)
    failure_key = "preview-setup" if outcome else "preview-exit"
    if outcome is None:
        (outcome,) = workshop.site.run([surface.preview], Reach(workshop.named_hosts))
    made = sorted(path for path, at in _pictures_in(clone).items() if before.get(path) != at)
    too_large = [path for path in made if (clone / path).lstat().st_size > PREVIEW_PICTURE_BYTES]
    fitting = [path for path in made if path not in too_large]
    with context.db.write_unlocked() as tx:
        pictures = {
            path.replace("/", "-"): store_blob(tx, _read(clone, path))
            for path in fitting[:PREVIEW_PICTURES]
        }
    with context.finish() as tx:
        problem = ""
        if not outcome.passed:
            command = one_line(outcome.command, 80)
            problem = phrase(tx, failure_key, command=command, code=str(outcome.exit_code))
        elif too_large:
            most = PREVIEW_PICTURE_BYTES // MIB
            problem = phrase(tx, "preview-too-large", name=too_large[0], most=most)
        show_preview(tx, context.job.subject_id, pictures, problem, outcome.output)


def _pictures_in(clone: Path) -> dict[str, int]:
    """The pictures, each with the time of its last change.

    Links are skipped, as one could name a host's file.
    """
    return {
        path: status.st_mtime_ns
        for path, status in clone_files.listing(clone).items()
        if path.lower().endswith(SUFFIXES) and stat.S_ISREG(status.st_mode) and status.st_size
    }


def _read(clone: Path, path: str) -> bytes:
    with clone_files.opened(clone, path) as file:
        return file.read()
