"""One run's dealings with the ledger. Each method is a transaction, so it is called in a thread."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from sqlalchemy import exists, select

from hq_core.budgets import cool_down, ledger
from hq_core.budgets.cool_down import Fault
from hq_core.budgets.ledger import REPLY_FLOOR, Blocked, Demand, Grant, Short
from hq_core.budgets.prices import Price, Usage, price_of
from hq_core.budgets.providers import Provider, find_provider, provider_name
from hq_core.budgets.rebirth import last_comment, out_of_money
from hq_core.budgets.shortages import can_afford
from hq_core.budgets.tables import Trouble
from hq_core.errors import Refused
from hq_core.jobs.endings import Cause, Ending
from hq_core.jobs.leases import HELD
from hq_core.jobs.tables import Job
from hq_core.settings import Settings
from hq_core.storage.database import Database, Tx
from hq_core.storage.locks import LEDGER_LOCK
from hq_core.team.roles import Role
from hq_core.team.runs import live_run
from hq_core.team.tables import Run

# After money above a run has stopped it, the next needs room to do more than start and hand over.
OPENINGS_FOR_A_SUCCESSOR = 3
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
        self._job_id, self._provider = run.job_id, provider_name(run.model)
        is_held = exists().where(Job.id == run.job_id, HELD)
        is_troubled = exists().where(Trouble.provider == self._provider)
        self._standing = select(Run, is_troubled).where(Run.id == run.id, is_held)
        self._opening: Decimal | None = None
        self._comment_before_notice: int | None = None

    def terms(self) -> tuple[Provider, Price]:
        provider = find_provider(self._settings, self._provider)
        with self._db.read() as tx:
            if (price := price_of(tx, provider, self._run.model)) is None:
                raise Refused(f"{self._run.model} has no known price.")
        return provider, price

    def cooling(self) -> Cooling | None:
        """For a request that is free. Raises `Superseded`."""
        with self._db.read() as tx:
            live_run(tx, self._job_id)
            trouble = tx.get(Trouble, self._provider)
            if trouble and trouble.until and cool_down.is_cooling(tx, trouble):
                return Cooling(trouble.until - tx.now)
        return None

    def reserve(
        self, price: Price, demand: Demand, told: Ending | None
    ) -> Pass | Blocked | Cooling | Ending:
        """`told` is the ending of which the incarnation has had notice."""
        self._opening = self._opening or price.worst(demand.context, REPLY_FLOOR)
        with self._db.write(lock=LEDGER_LOCK, wake=False) as tx:
            # One query in the usual case, as the agent is waiting. `live_run` raises `Superseded`.
            found = tx.execute(self._standing).first()
            run, is_troubled = found or (live_run(tx, self._job_id), True)
            trouble = cool_down.locked(tx, self._provider) if is_troubled else None
            if told and self._has_handed_over(tx, run):
                ending = told
            elif trouble and trouble.stopped:
                return PROVIDER_STOPPED
            elif trouble and trouble.until and cool_down.is_cooling(tx, trouble):
                return Cooling(trouble.until - tx.now)
            else:
                match ledger.reserve(tx, run, self._role.usd, price, demand):
                    case Grant() as grant:
                        is_probe = trouble is not None and cool_down.take_probe(tx, trouble)
                        return Pass(grant, Fault(trouble.kind) if trouble else None, is_probe)
                    case Blocked() as blocked:
                        return blocked
                    case Short(scope):
                        ending = out_of_money(scope)
        if ending.cause is Cause.INTERRUPTED:
            with self._db.write(wake=False) as tx:
                run = live_run(tx, self._job_id)
                can_afford(tx, run.goal_id, run.task_id, self._opening * OPENINGS_FOR_A_SUCCESSOR)
        return ending

    def settle(self, grant: Grant, usd: Decimal, usage: Usage, exact: bool) -> None:
        with self._db.write(lock=LEDGER_LOCK, wake=False) as tx:
            ledger.settle(tx, grant.entry_id, usd, usage, exact=exact)

    def note_fault(self, fault: Fault, retry_after: timedelta | None, by_probe: bool) -> None:
        with self._db.write(wake=False) as tx:
            cool_down.note_fault(tx, self._provider, fault, retry_after, by_probe=by_probe)

    def note_answer(self) -> None:
        with self._db.write() as tx:
            cool_down.note_answer(tx, self._provider)

    def note_recovery(self) -> None:
        with self._db.write(wake=False) as tx:
            cool_down.note_recovery(tx, self._provider)

    def _has_handed_over(self, tx: Tx, run: Run) -> bool:
        """The first request after the notice carries it, so only a later comment answers it."""
        latest = last_comment(tx, run)
        if self._comment_before_notice is None:
            self._comment_before_notice = latest
        return latest > self._comment_before_notice
