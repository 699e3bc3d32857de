"""One run's dealings with the ledger. Each method is a transaction, so it is called in a thread."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from hq_core.budgets import cool_down, ledger
from hq_core.budgets.cool_down import Fault
from hq_core.budgets.ledger import REPLY_FLOOR, Blocked, Demand, Grant, Short
from hq_core.budgets.prices import Price, Usage, price_of
from hq_core.budgets.providers import Provider, find_provider, provider_name
from hq_core.budgets.rebirth import last_comment, out_of_money
from hq_core.budgets.shortages import can_afford
from hq_core.budgets.tables import Scope, Trouble
from hq_core.errors import Refused
from hq_core.jobs.endings import Cause, Ending
from hq_core.settings import Settings
from hq_core.storage.database import Database
from hq_core.storage.locks import LEDGER_LOCK
from hq_core.team.roles import Role
from hq_core.team.runs import live_run
from hq_core.team.tables import Run

PROVIDER_STOPPED = Ending(Cause.INTERRUPTED, "the model provider refuses the key or has no credit")


@dataclass(frozen=True)
class Pass:
    """Leave to send one request."""

    grant: Grant
    after: Fault | None  # the provider's last fault, until it has recovered
    is_probe: bool


@dataclass(frozen=True)
class Cooling:
    left: timedelta


class Account:
    def __init__(self, db: Database, settings: Settings, run: Run, role: Role) -> None:
        assert run.job_id
        self._db, self._settings, self._run, self._role = db, settings, run, role
        self._job_id = run.job_id
        self._opening: Decimal | None = None
        self._comment_before_notice: int | None = None

    def terms(self) -> tuple[Provider, Price]:
        provider = find_provider(self._settings, provider_name(self._run.model))
        with self._db.read() as tx:
            if (price := price_of(tx, provider, self._run.model)) is None:
                raise Refused(f"{self._run.model} has no known price.")
        return provider, price

    def may_ask(self) -> bool:
        """For a request that is free. Raises `Superseded`."""
        with self._db.read() as tx:
            live_run(tx, self._job_id)
            return tx.get(Trouble, provider_name(self._run.model)) is None

    def reserve(
        self, price: Price, demand: Demand, told: Ending | None
    ) -> Pass | Blocked | Cooling | Ending:
        """`told` is the ending of which the incarnation has had notice."""
        self._opening = self._opening or price.worst(demand.context, REPLY_FLOOR)
        with self._db.write(lock=LEDGER_LOCK, wake=False) as tx:
            run = live_run(tx, self._job_id)
            if told:
                if self._comment_before_notice is None:
                    self._comment_before_notice = last_comment(tx, run)
                elif last_comment(tx, run) > self._comment_before_notice:
                    return told
            trouble = tx.get(Trouble, provider_name(run.model), with_for_update=True)
            if trouble and trouble.stopped:
                return PROVIDER_STOPPED
            if trouble and trouble.until and cool_down.is_cooling(tx, trouble):
                return Cooling(trouble.until - tx.now)
            answer = ledger.reserve(tx, run, self._role.usd, price, demand)
            if isinstance(answer, Blocked):
                return answer
            if isinstance(answer, Grant):
                if trouble and trouble.until:
                    cool_down.start_probe(tx, trouble)
                fault = Fault(trouble.kind) if trouble else None
                return Pass(answer, fault, bool(trouble and trouble.until))
        return self._ran_short(answer)

    def settle(self, grant: Grant, usd: Decimal, usage: Usage, exact: bool) -> None:
        with self._db.write(lock=LEDGER_LOCK, wake=False) as tx:
            ledger.settle(tx, grant.entry_id, usd, usage, exact=exact)

    def note_fault(self, fault: Fault, retry_after: timedelta | None, by_probe: bool) -> None:
        with self._db.write(wake=False) as tx:
            name = provider_name(self._run.model)
            cool_down.note_fault(tx, name, fault, retry_after, by_probe=by_probe)

    def note_answer(self) -> None:
        with self._db.write() as tx:
            cool_down.note_answer(tx, provider_name(self._run.model))

    def note_recovery(self) -> None:
        with self._db.write(wake=False) as tx:
            cool_down.note_recovery(tx, provider_name(self._run.model))

    def _ran_short(self, short: Short) -> Ending:
        """A successor is hired only once it can pay for this run's opening and go on from it."""
        if short.scope is not Scope.RUN and self._opening:
            with self._db.write(wake=False) as tx:
                run = live_run(tx, self._job_id)
                can_afford(tx, run.goal_id, run.task_id, 2 * self._opening)
        return out_of_money(short.scope)
