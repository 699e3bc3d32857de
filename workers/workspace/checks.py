"""HQ's own run of a surface's checks, in a fresh clone and a fresh sandbox."""

from collections.abc import Sequence

from hq_core.base.errors import Unavailable
from hq_core.model.delivery import Surface
from hq_core.records.delivery.load_errors import only_fails_to_load
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.work import Work
from workers.base.job_context import JobContext
from workers.git.overlay import Overlay
from workers.network.reach import Reach
from workers.sandbox import clone_files
from workers.sandbox.scratch import remove
from workers.workspace.workshop import Workshop, setup_cause


def check_work(context: JobContext, surface: Surface, work: Work) -> list[Outcome]:
    """A `setup` that fails counts against the work only if it passes on the base."""
    workshop = _open(context, surface, work)
    if workshop.set_up() is None:
        return _uninterrupted(context, workshop.run_checks())
    context.require_wanted()
    if not surface.trunk:  # on another branch, mending `setup` is part of the work
        _open(context, surface, Work.none_on(work.base)).require_set_up()
    # The base may have just taught HQ a host, or the network may have come back.
    workshop = _open(context, surface, work)
    failed = workshop.set_up()
    return _uninterrupted(context, [failed] if failed else workshop.run_checks())


def check_base(context: JobContext, surface: Surface, base: str) -> list[Outcome]:
    workshop = _open(context, surface, Work.none_on(base))
    if not surface.trunk:
        workshop.require_set_up()
    elif failed := workshop.set_up():
        return _uninterrupted(context, [failed])
    return _uninterrupted(context, workshop.run_checks())


def check_overlay(
    context: JobContext, surface: Surface, overlay: Overlay, checks: Sequence[str]
) -> list[Outcome]:
    """A `setup` that fails here says nothing of the tests, as the network may be the cause.

    The exception is a `setup` that fails to compile them, as Maven's and Gradle's can.
    """
    workshop = _open(context, surface, overlay.work)
    workshop.site.added_tests = overlay.added_tests
    if failed := workshop.set_up():
        context.require_wanted()
        if only_fails_to_load(failed.output):
            return [failed]
        raise Unavailable(f"The setup fails with those tests ({setup_cause(failed)}).")
    for path, content in overlay.manifests.items():
        if content is None:
            clone_files.delete(workshop.clone.path, path)
        else:
            clone_files.write(workshop.clone.path, path, content)
    outcomes = workshop.site.run(checks, Reach(workshop.named_hosts))
    remove(workshop.site.scratch)  # one job may make several clones
    return _uninterrupted(context, outcomes)


def _open(context: JobContext, surface: Surface, work: Work) -> Workshop:
    return Workshop.open(context.db, context.settings, context.scratch, surface, work)


def _uninterrupted(context: JobContext, outcomes: list[Outcome]) -> list[Outcome]:
    """A check that HQ itself cut short must not be recorded as failed."""
    context.require_wanted()
    return outcomes
