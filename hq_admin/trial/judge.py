"""A commit's own tests decide whether it makes a case, and then whether the case was solved."""

from hq_admin.trial.new_names import unknowable_name
from hq_admin.trial.record import Case
from hq_admin.trial.stage import Stage
from hq_core.base.plain_text import ending, one_line
from hq_core.records.delivery.changed_files import PathKind
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.delivery.work import Work
from workers.base.git_command import as_text
from workers.git.bench import Bench
from workers.git.mirror import Mirror
from workers.git.overlay import over_change
from workers.sandbox.scratch import remove
from workers.workspace.mirrors import mirror_of
from workers.workspace.workshop import Workshop

REASON_CHARACTERS = 160


def why_no_case(stage: Stage, case: Case) -> str:
    """Empty if the commit's tests fail before it and pass after it, and can be met unseen."""
    if name := unknowable_name(stage.owners.mirror, case, PathKinds(recipe_of(stage.surface))):
        return f"its tests use the new name `{name}`, which its message does not give"
    if failed := _first_failure(stage, Work.none_on(case.commit)):
        return f"it fails today's checks: {described(failed)}"
    if failed := _first_failure(stage, Work.none_on(case.parent), only_setup=True):
        return f"the setup fails on its parent: {described(failed)}"
    if not (failed := judge(stage, case, case.parent)):
        return "its tests pass without it"
    if failed.command not in recipe_of(stage.surface).checks:
        return f"the setup fails with its tests alone: {described(failed)}"
    return ""


def judge(stage: Stage, case: Case, solution: str) -> Outcome | None:
    """The first check that fails once the tests, and what they run on, are the commit's own."""
    surface = stage.surface
    mirror, kinds = mirror_of(stage.settings, surface), PathKinds(recipe_of(surface))
    mirror.ensure(solution)
    # The commit enters the stage only now, when no agent is left in it.
    Mirror(mirror.folder, str(stage.owners.mirror.folder), mirror.branch).take(case.commit)
    with Bench.open(stage.settings.home, mirror, Work(case.commit, solution, solution)) as bench:
        differing = bench.git("diff-tree", "-r", "-z", "--name-only", solution, case.commit).records
        laid = (PathKind.TEST, PathKind.CHECK)
        paths = {path for path in map(as_text, differing) if kinds.of(path) in laid}
        work = over_change(bench, paths, settings=()).work
    return _first_failure(stage, work)


def described(failed: Outcome) -> str:
    said = ending(" ".join(failed.output.split()), REASON_CHARACTERS)
    return f"`{one_line(failed.command, 60)}` exits with {failed.exit_code}. {said}".strip()


def _first_failure(stage: Stage, work: Work, *, only_setup: bool = False) -> Outcome | None:
    scratch = stage.settings.home / "judging"
    scratch.mkdir(exist_ok=True)
    try:
        workshop = Workshop.open(stage.db, stage.settings, scratch, stage.surface, work)
        if (failed := workshop.set_up()) or only_setup:
            return failed
        return next((each for each in workshop.run_checks() if not each.passed), None)
    finally:
        remove(scratch)
