"""Storing an incarnation's work, and reading what it amounts to."""

from contextlib import suppress

from pydantic import BaseModel

from hq_core.base.errors import Refused
from hq_core.model.tasks import Task
from hq_core.records.delivery.findings import blocks_submission, describe_problems
from hq_core.records.delivery.packs import store_packs_ahead
from hq_core.records.delivery.snapshots import starting_point, surface_of
from hq_core.records.delivery.work import Change, Work
from hq_core.records.forges.pulls import pull_of
from hq_core.records.team.reviews import submission_to_review
from hq_core.records.team.runs import live_run
from hq_core.rules.team.incarnations import store_work
from workers.agents.toolbox import RoleContext
from workers.base.job_context import JobContext
from workers.git.owners_rules import ignore_rules
from workers.git.snapshot import SnapshotRepository
from workers.sandbox import clone_files
from workers.workspace.diffstat import measure_work, store_files
from workers.workspace.mirrors import mirror_if_any
from workers.workspace.workshop import Workshop

# This note lies beside the clone, out of agents' reach, while the clone may hold unsaved work.
UNSAVED = "unsaved.json"


class Unsaved(BaseModel):
    """What another process must know to take a snapshot of a clone."""

    clone: str
    author: str
    base: str
    parents: list[str]
    large_files: bool


def begin(context: JobContext, workshop: Workshop) -> None:
    """Marks a clone as holding unsaved work. Call it after setup, before the role starts."""
    clone = workshop.clone
    if workshop.mirror and (rules := ignore_rules(workshop.mirror)).strip():
        clone.keeper.ignore(rules)
        # The role's own `git add -A` must pass over the same files.
        with suppress(OSError):
            earlier = clone_files.read(clone.path, clone_files.EXCLUDE)
            clone_files.write(clone.path, clone_files.EXCLUDE, rules + b"\n" + earlier)
    keep_out(workshop)
    _note_unsaved(context, clone.keeper)


def keep_out(workshop: Workshop) -> None:
    """Keeps what setup made out of the snapshots. Call it after each run of setup."""
    test_only = workshop.site.recipe.files
    made = [path for path in workshop.site.kept_out if path not in test_only]
    workshop.clone.keeper.keep_out(list(test_only), made)


def end(context: JobContext) -> None:
    (context.scratch / UNSAVED).unlink(missing_ok=True)


def save(tool_context: RoleContext) -> Work:
    """Takes a snapshot and stores it."""
    work = tool_context.workshop.clone.snapshot(tool_context.title)
    _note_unsaved(tool_context.job, tool_context.workshop.clone.keeper)
    _keep(tool_context.job, work)
    return work


def salvage(context: JobContext) -> None:
    """The job failed or its worker died, but its clone is still there."""
    if not (context.scratch / UNSAVED).exists():
        return
    unsaved = Unsaved.model_validate_json((context.scratch / UNSAVED).read_bytes())
    with context.db.read() as tx:
        task = tx.get_one(Task, live_run(tx, context.job.id).task_id)
        surface, (last, _) = surface_of(tx, task), starting_point(tx, task)
    folder = context.scratch / unsaved.clone
    keeper = SnapshotRepository(
        folder=folder / "keeper",
        files=folder / "files",
        mirror=mirror_if_any(context.settings, surface),
        branch=task.branch or "",
        last=last or Work.none_on(unsaved.base),
        **unsaved.model_dump(exclude={"clone"}),
    )
    _keep(context, keeper.snapshot(task.title))


def require_tidy(tool_context: RoleContext, work: Work, *, submitting: bool) -> None:
    """Refuses to end the run while the role may not know that something would be left behind."""
    clone = tool_context.workshop.clone
    told = describe_problems(work, clone.keeper.branch, submitting=submitting)
    if submitting and blocks_submission(work):
        raise Refused(f"Not submitted.\n{told}")
    if not clone.warnings.issuperset(told.splitlines()):
        clone.warnings.update(told.splitlines())
        raise Refused(f"{told}\nPut that right, or call again if it is as you want it.")


def measure(tool_context: RoleContext, work: Work) -> tuple[Change, dict[str, str]]:
    if work.tip not in tool_context.measured:
        context, mirror = tool_context.job, tool_context.workshop.mirror
        change, files = measure_work(
            context.scratch,
            mirror,
            work,
            lambda: _already_judged(context),
            tool_context.workshop.site.recipe,
        )
        tool_context.measured = {work.tip: (change, store_files(context.db, files))}
    return tool_context.measured[work.tip]


def _already_judged(context: JobContext) -> str:
    """The last commit of the work that is not the role's: a person's, or the one under review."""
    with context.db.read() as tx:
        task = tx.get_one(Task, live_run(tx, context.job.id).task_id)
        if frozen := submission_to_review(tx, task):
            return frozen.snapshot.tip
        pull = pull_of(tx, task)
        return pull.theirs if pull else ""


def _keep(context: JobContext, work: Work) -> None:
    store_packs_ahead(context.db, work.packs)
    with context.write(wake=False) as tx:
        store_work(tx, live_run(tx, context.job.id), work)


def _note_unsaved(context: JobContext, keeper: SnapshotRepository) -> None:
    unsaved = Unsaved(
        clone=keeper.folder.parent.name,
        author=keeper.author,
        base=keeper.base,
        parents=keeper.parents,
        large_files=keeper.large_files,
    )
    # A full disk must not cost the note that is there, nor the snapshot that has been taken.
    with suppress(OSError):
        (draft := context.scratch / f"{UNSAVED}.draft").write_text(unsaved.model_dump_json())
        draft.replace(context.scratch / UNSAVED)
