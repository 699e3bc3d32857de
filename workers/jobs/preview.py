"""Runs a surface's `preview` on a frozen commit and on its base, and stores the pictures."""

from collections.abc import Sequence

from hq_core.base.limits import REVIEW_FILES
from hq_core.base.storage.blobs import store_blob
from hq_core.model.delivery import Submission, Surface
from hq_core.model.review_files import Preview
from hq_core.model.tasks import Task
from hq_core.records.delivery.base_branches import surface_for
from hq_core.records.delivery.snapshots import work_of
from hq_core.records.delivery.work import Work
from hq_core.rules.delivery.previews import record_preview
from workers.base.job_context import JobContext
from workers.workspace.preview import PreviewRun, name_of, set_up_and_preview
from workers.workspace.workshop import Workshop


def run(context: JobContext) -> None:
    submission_id = context.job.subject_id
    with context.db.read() as tx:
        submission = tx.get_one(Submission, submission_id)
        work = work_of(tx, submission.snapshot)
        surface = surface_for(tx, tx.get_one(Task, submission.task_id))
        command = tx.get_one(Preview, submission_id).command
    after = _preview(context, surface, work, command)
    # The base may well fail, as when this very change adds the script. It then has no pictures.
    base = _preview(context, surface, Work.none_on(work.base), command) if after.digests else after
    unchanged = dict(after.digests.items() & base.digests.items())
    paths = sorted(after.digests, key=lambda path: path in unchanged)[:REVIEW_FILES]
    old, new = _store(context, base, paths), _store(context, after, paths)
    with context.finish() as tx:
        failure, output = after.failure(tx), after.outcome.output
        record_preview(tx, submission_id, before=old, after=new, failure=failure, output=output)


def _preview(context: JobContext, surface: Surface, work: Work, command: str) -> PreviewRun:
    workshop = Workshop.open(context.db, context.settings, context.scratch, surface, work)
    done = set_up_and_preview(workshop, command)
    context.require_wanted()
    return done


def _store(context: JobContext, made: PreviewRun, paths: Sequence[str]) -> dict[str, str]:
    pictures = {name_of(path): made.read(path) for path in paths if path in made.digests}
    with context.db.write_unlocked() as tx:
        return {name: store_blob(tx, content) for name, content in pictures.items()}
