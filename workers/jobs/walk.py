"""Looks for a goal's blind spots: in its records, or on one of its surfaces."""

from collections.abc import Iterator, Sequence

from hq_core.base.limits import STEP_TIME
from hq_core.model.blind_spots import Step, Walk
from hq_core.model.delivery import Surface
from hq_core.records.delivery.work import Work
from hq_core.rules.blind_spots.findings import Found
from hq_core.rules.blind_spots.sources import compare, store_index
from hq_core.rules.blind_spots.user_path import failed_step, steps_of
from hq_core.rules.blind_spots.walks import finish_records, finish_walk, read_records
from workers.base.git_command import as_text
from workers.base.job_context import JobContext
from workers.git.mirror import Mirror
from workers.network.reach import Reach
from workers.workspace.mirrors import mirror_of
from workers.workspace.workshop import Workshop


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        walk = tx.get_one(Walk, context.job.subject_id)
        records = None if walk.surface_id else read_records(tx, walk.goal_id)
    if records is None:
        _walk_surface(context, walk)
        return
    with context.finish() as tx:
        finish_records(tx, tx.get_one(Walk, walk.id), records)


def _walk_surface(context: JobContext, walk: Walk) -> None:
    with context.db.read() as tx:
        surface = tx.get_one(Surface, walk.surface_id)
        steps = [s for s in steps_of(tx, walk.goal_id) if s.command and s.surface_id == surface.id]
    mirror = mirror_of(context.settings, surface)
    failures = list(_try_steps(context, surface, mirror.fetch(), steps)) if steps else []
    context.require_wanted()
    # The tree is read last, so that it holds what was merged while the steps ran.
    tree = _tree(mirror)
    with context.finish() as tx:
        walk = tx.get_one(Walk, walk.id)
        comparison = compare(tx, walk, tree)
        store_index(tx, walk, comparison.index)
        finish_walk(tx, walk, [*failures, *comparison.findings])


def _try_steps(
    context: JobContext, surface: Surface, base: str, steps: Sequence[Step]
) -> Iterator[Found]:
    """Runs the steps in order and in one clone, as one may need what the one before it left."""
    work = Work.none_on(base)
    workshop = Workshop.open(context.db, context.settings, context.scratch, surface, work)
    if failed := workshop.set_up():
        yield failed_step(steps[0], failed)
        return
    commands = [step.command or "" for step in steps]
    outcomes = workshop.site.run(commands, Reach(workshop.named_hosts), STEP_TIME)
    for step, outcome in zip(steps, outcomes, strict=True):
        if not outcome.passed:
            yield failed_step(step, outcome)


def _tree(mirror: Mirror) -> dict[str, str]:
    records = mirror.git("ls-tree", "-rtz", mirror.fetch()).records
    entries = (as_text(record).partition("\t") for record in records)
    return {path: facts.rpartition(" ")[2] for facts, _, path in entries}
