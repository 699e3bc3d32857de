"""Runs the checks on the base with a change's tests, or on the change with the base's tests."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from hq_core.base.limits import BLAME_FILES, BLAME_TIME
from hq_core.model.delivery import Submission, Surface
from hq_core.model.proof import Laid, ProofRun
from hq_core.model.tasks import Task
from hq_core.records.delivery.changed_files import ChangedFile, PathKind, may_weaken
from hq_core.records.delivery.path_kinds import PathKinds
from hq_core.records.delivery.proof import RunResult, changed_files_of
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.snapshots import surface_of, work_of
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.records.delivery.work import Work
from hq_core.rules.delivery.proof_runs import checks_to_run, record_proof
from workers.base.job_context import JobContext
from workers.git.bench import Bench
from workers.git.overlay import Overlay, over_base, over_change
from workers.workspace.checks import check_overlay
from workers.workspace.mirrors import mirror_of


def run(context: JobContext) -> None:
    with context.write(wake=False) as tx:
        proof_run = tx.get_one(ProofRun, context.job.subject_id)
        proof_run.started_at = tx.now
    with context.db.read() as tx:
        submission = tx.get_one(Submission, proof_run.submission_id)
        work, files = work_of(tx, submission.snapshot), changed_files_of(submission)
        surface = surface_of(tx, tx.get_one(Task, submission.task_id))
    assert surface
    checks = checks_to_run(proof_run.laid, files, recipe_of(surface))
    with Bench.open(context.scratch, mirror_of(context.settings, surface), work.alone()) as bench:
        prover = Prover(context, surface, bench, checks)
        is_new = proof_run.laid is Laid.NEW_TESTS
        result = prover.try_new_tests(files) if is_new else prover.try_old_tests(files)
    with context.finish() as tx:
        record_proof(tx, tx.get_one(ProofRun, proof_run.id), result)


@dataclass(frozen=True)
class Prover:
    context: JobContext
    surface: Surface
    bench: Bench
    checks: list[str]

    def try_new_tests(self, files: Sequence[ChangedFile]) -> RunResult:
        outcomes = self._check(over_base(self.bench, self._paths(files, PathKind.TEST)))
        base = Overlay(Work.none_on(self.bench.work.base))
        on_base = self._check(base) if _failed(outcomes) else []
        return RunResult(outcomes=outcomes, failed_on_base=_failed(on_base))

    def try_old_tests(self, files: Sequence[ChangedFile]) -> RunResult:
        """New tests are taken away too: one that was moved would else be declared twice."""
        suspects, began = may_weaken(files), time.monotonic()
        if all(each.status == "added" for each in suspects) and not self._base_has_tests():
            return RunResult(base_has_tests=False)
        outcomes, seconds = self._put_back(files), time.monotonic() - began
        is_quick = seconds * len(suspects) <= BLAME_TIME.total_seconds()
        if not (_failed(outcomes) and 1 < len(suspects) <= BLAME_FILES and is_quick):
            return RunResult(outcomes=outcomes)
        blamed = [each.was or each.path for each in suspects if _failed(self._put_back([each]))]
        return RunResult(outcomes=outcomes, blamed=blamed)

    def _base_has_tests(self) -> bool:
        kinds = PathKinds(recipe_of(self.surface))
        paths = mirror_of(self.context.settings, self.surface).files(self.bench.work.base)
        return any(kinds.of(path) is PathKind.TEST for path in paths)

    def _put_back(self, files: Sequence[ChangedFile]) -> list[Outcome]:
        tests, settings = self._paths(files, PathKind.TEST), self._paths(files, PathKind.CHECK)
        return self._check(over_change(self.bench, tests | settings, settings))

    def _paths(self, files: Sequence[ChangedFile], kind: PathKind) -> set[str]:
        """Of a file that was moved between the code and the tests, only the one end counts."""
        kinds = PathKinds(recipe_of(self.surface))
        ends = (path for each in files if each.kind is kind for path in (each.path, each.was))
        return {path for path in ends if path and kinds.of(path) is kind}

    def _check(self, overlay: Overlay) -> list[Outcome]:
        return check_overlay(self.context, self.surface, overlay, self.checks)


def _failed(outcomes: Sequence[Outcome]) -> list[str]:
    return [each.command for each in outcomes if not each.passed]
