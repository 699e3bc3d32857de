"""What a change's tests prove, and what it did to the old ones."""

from enum import StrEnum

from pydantic import BaseModel
from sqlalchemy import exists, select

from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Submission
from hq_core.model.proof import Laid, ProofRun
from hq_core.model.tasks import Task
from hq_core.records.delivery.changed_files import ChangedFile, PathKind, may_weaken, new_tests
from hq_core.records.delivery.load_errors import only_fails_to_load
from hq_core.records.delivery.recipe import Outcome

PENDING = ProofRun.ended_at.is_(None) & (ProofRun.submission_id == Submission.id)
# Work whose own checks fail needs no proof, unless the owner waives them.
IS_WANTED = Submission.failed.contained_by(Submission.waived)
AWAITS_PROOF = exists().where(Submission.id == Task.submission_id, PENDING, IS_WANTED)


class RunResult(BaseModel, defer_build=True):
    outcomes: list[Outcome] = []  # none if it was not run to its end
    failed_on_base: list[str] = []  # with the base's own tests
    blamed: list[str] = []  # files whose old version fails even when it alone is put back
    problem: str = ""  # why there are no outcomes
    base_has_tests: bool = True


class NewTests(StrEnum):
    NONE = "none"
    FAIL_WITHOUT = "fail-without"  # on the base, which alone passes
    DO_NOT_LOAD = "do-not-load"  # on the base they cannot be compiled or imported
    MEND_BASE = "mend-base"  # the base failed already
    PASS_WITHOUT = "pass-without"
    SHARE_A_FILE = "share-a-file"  # with the code, so they cannot be laid over the base
    UNTRIED = "untried"


class OldTests(StrEnum):
    UNTOUCHED = "untouched"
    PASS = "pass"
    FAIL = "fail"
    UNTRIED = "untried"


class Proof(BaseModel, defer_build=True):
    new_tests: NewTests
    old_tests: OldTests
    touched: list[str]  # old tests and files of the checks: those to blame, if the old ones fail
    shared: list[str]  # code that holds its own tests
    on_base: RunResult  # the new tests
    on_change: RunResult  # the old tests

    @property
    def is_alarming(self) -> bool:
        return self.old_tests in (OldTests.FAIL, OldTests.UNTRIED)


def changed_files_of(submission: Submission) -> list[ChangedFile]:
    """In reading order. Empty for work that an earlier version of HQ froze."""
    return [ChangedFile.model_validate(each) for each in submission.changed]


def awaits_proof(tx: Tx, task: Task) -> bool:
    return bool(tx.scalar(select(Task.id).where(Task.id == task.id, AWAITS_PROOF)))


def is_proof_due(tx: Tx, task: Task, submission: Submission) -> bool:
    """Whether there is a proof to show: the checks have passed, and every run has ended."""
    return bool(submission.checked_at) and not submission.unwaived and not awaits_proof(tx, task)


def proof_of(tx: Tx, submission: Submission) -> Proof:
    files = changed_files_of(submission)
    runs = tx.scalars(select(ProofRun).filter_by(submission_id=submission.id))
    results = {run.laid: RunResult.model_validate(run.result) for run in runs}
    new, old = results.get(Laid.NEW_TESTS), results.get(Laid.OLD_TESTS)
    old_tests = _judge_old(submission, old)
    touched = [each.was or each.path for each in may_weaken(files)]
    return Proof(
        new_tests=_judge_new(submission, files, new),
        old_tests=old_tests,
        touched=old.blamed if old and old.blamed and old_tests is OldTests.FAIL else touched,
        shared=[each.path for each in files if each.holds_tests],
        on_base=new or RunResult(),
        on_change=old or RunResult(),
    )


def _judge_new(submission: Submission, files: list[ChangedFile], run: RunResult | None) -> NewTests:
    if run and not run.outcomes:
        return NewTests.UNTRIED
    # A check that has failed on the change itself, even once, proves nothing by failing again.
    failed = _failed(run) - {*submission.failed, *submission.failed_at_first}
    if run and failed:
        return _judge_failure(submission, run, failed - set(run.failed_on_base))
    if any(each.holds_tests for each in files):
        return NewTests.SHARE_A_FILE
    only_tests = all(each.kind is PathKind.TEST for each in files)
    if run or (only_tests and new_tests(files) and submission.outcomes and not submission.failed):
        return NewTests.PASS_WITHOUT
    return NewTests.NONE


def _judge_failure(submission: Submission, run: RunResult, newly_failed: set[str]) -> NewTests:
    if not newly_failed:
        return NewTests.MEND_BASE
    passing = "\n".join(each["output"] for each in submission.outcomes)
    outputs = (each.output for each in run.outcomes if each.command in newly_failed)
    if all(only_fails_to_load(output, passing) for output in outputs):
        return NewTests.DO_NOT_LOAD
    return NewTests.FAIL_WITHOUT


def _judge_old(submission: Submission, run: RunResult | None) -> OldTests:
    if run is None or not run.base_has_tests:
        return OldTests.UNTOUCHED
    if _failed(run) - set(submission.failed):
        return OldTests.FAIL
    return OldTests.PASS if run.outcomes and not _failed(run) else OldTests.UNTRIED


def _failed(run: RunResult | None) -> set[str]:
    return {each.command for each in run.outcomes if not each.passed} if run else set()
