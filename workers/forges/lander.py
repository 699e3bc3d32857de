"""What a merge and an undo share: read back, combine, check, land."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from hq_core.base.errors import Refused, Superseded
from hq_core.base.storage.database import Tx
from hq_core.model.delivery import Operation, Stage, Surface
from hq_core.records.delivery.operation_retries import GiveUp, postpone
from hq_core.records.delivery.operations import begin_effect, controlled_operation, reset_effect
from hq_core.records.delivery.recipe import Outcome
from hq_core.records.delivery.surfaces import recipe_of
from hq_core.rules.delivery.undos import Landing
from workers.base.job_context import JobContext
from workers.forges.api import NotYet, Throttled
from workers.forges.routes import Route
from workers.git.bench import Combined
from workers.git.errors import BaseMoved
from workers.git.mirror import Mirror
from workers.workspace.checks import check_work

TRIES = 5

Result = Callable[[Tx, Operation], None]


class ChecksFailed(Exception):
    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self.outcomes = outcomes


def run_operation(
    context: JobContext, attempt: Callable[[JobContext], Result], give_up: GiveUp
) -> None:
    """Runs an operation's job, and records how it came out."""
    try:
        result = attempt(context)
    except Superseded:
        raise
    except NotYet as wait:
        pause = timedelta(seconds=wait.seconds)
        result = partial(postpone, give_up=give_up, reason=str(wait), pause=pause)
    except Refused as refusal:
        result = partial(_give_up, give_up, str(refusal))
    with context.finish() as tx:
        result(tx, controlled_operation(tx, context.job.id))


def _give_up(give_up: GiveUp, reason: str, tx: Tx, operation: Operation) -> None:
    give_up(tx, operation, reason)


@dataclass(frozen=True)
class Lander:
    context: JobContext
    operation: Operation
    surface: Surface
    mirror: Mirror
    title: str
    waived: Container[str]
    tip_has_passed: bool = False  # the checks as they are now

    def land(
        self, route: Route, base: str, then: Callable[[Tx, Operation, Landing], None]
    ) -> Result:
        landing = self._land(route, base)

        def result(tx: Tx, operation: Operation) -> None:
            route.note_landing(tx, landing)
            then(tx, operation, landing)

        return result

    def require_passing(self, combined: Combined) -> None:
        checks = list(recipe_of(self.surface).checks)
        passed = [combined.tree, *checks]
        if not checks or (combined.same_tree and self.tip_has_passed):
            return
        if self.operation.passed == passed:
            return
        outcomes = check_work(self.context, self.surface, combined.work)
        if failed := [o for o in outcomes if not o.passed and o.command not in self.waived]:
            raise ChecksFailed(failed)
        # Kept, as the operation may now wait for the forge's CI and start over.
        with self.context.write(wake=False) as tx:
            operation = controlled_operation(tx, self.context.job.id)
            self.operation.passed = operation.passed = passed

    def _land(self, route: Route, base: str) -> Landing:
        for _ in range(TRIES):
            if landing := route.read_back(base):
                return landing
            if self.operation.stage is Stage.ACTING:
                self._step(reset_effect)
            route.require_ready()
            combined = route.combine(base, self.title)
            self.require_passing(combined)
            self._step(begin_effect)
            try:
                return route.land(combined, self.title)
            except BaseMoved:
                self._step(reset_effect)
            except NotYet as wait:
                if not isinstance(wait, Throttled):  # which may have come after the merge
                    self._step(reset_effect)
                raise
            base = self.mirror.fetch()
        raise Refused(f"{self.surface.branch} moved {TRIES} times while HQ was checking.")

    def _step(self, step: Callable[[Tx, int], None]) -> None:
        with self.context.write(wake=False) as tx:
            step(tx, self.context.job.id)
