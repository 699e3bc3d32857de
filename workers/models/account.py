"""One run's dealings with the ledger. Each method is a transaction, so it is called in a thread."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal

from pydantic import SecretStr
from sqlalchemy import bindparam, exists, select

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.base.storage.locks import LEDGER_LOCK
from hq_core.model.budgets import Trouble
from hq_core.model.jobs import Job
from hq_core.model.team import Run
from hq_core.records.budgets.prices import Price, price_of
from hq_core.records.budgets.providers import Provider, find_provider, provider_name
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.jobs.leases import HELD
from hq_core.records.team.roles import Role
from hq_core.records.team.runs import live_run
from hq_core.rules.budgets import cool_down, ledger
from hq_core.rules.budgets.cool_down import Fault
from hq_core.rules.budgets.fallback import fallback_for
from hq_core.rules.budgets.ledger import REPLY_FLOOR, Blocked, Demand, Grant, Short
from hq_core.rules.budgets.rebirth import out_of_money
from hq_core.rules.budgets.shortages import can_afford
from workers.models.attempt import Bill
from workers.models.faults import Failure
from workers.models.plan_tokens import access_token

# When a shared budget has stopped a run, its successor needs enough to do more than hand over.
OPENINGS_FOR_A_SUCCESSOR = 3
PROVIDER_STOPPED = Ending(Cause.INTERRUPTED, "the model provider refuses the account")
PLAN_SPENT = Ending(Cause.INTERRUPTED, "the plan has reached its limit")
FALLS_BACK = Ending(Cause.INTERRUPTED, "the model provider is down, so the fallback takes over")
PROVIDER_ENDINGS = (PROVIDER_STOPPED, PLAN_SPENT, FALLS_BACK)

_STANDING = select(Run, exists().where(Trouble.provider == bindparam("provider"))).where(
    Run.job_id == bindparam("job"), exists().where(Job.id == bindparam("job"), HELD)
)


@dataclass(frozen=True)
class Permit:
    """Allows one request."""

    grant: Grant
    after: Fault | None  # the provider's last fault, until it has recovered
    is_probe: bool


@dataclass(frozen=True)
class Cooling:
    left: timedelta


class Account:
    def __init__(self, db: Database, settings: Settings, run: Run, role: Role) -> None:
        assert run.job_id
        self._db, self._settings, self._job_id, self._role = db, settings, run.job_id, role
        self.provider = find_provider(settings, provider_name(run.model))
        with db.read() as tx:
            price = price_of(tx, self.provider, run.model)
        if price is None:
            raise Refused(f"{run.model} has no known price.")
        self.price: Price = price
        self._opening: Decimal | None = None

    def reserve(self, demand: Demand) -> Permit | Blocked | Cooling | Ending:
        """Reserves money for one request. Raises `Superseded` if the run has been replaced."""
        self._opening = self._opening or self.price.worst(demand.context, REPLY_FLOOR)
        name = self.provider.name
        with self._db.write(lock=LEDGER_LOCK, wake=False) as tx:
            # The usual case takes one query, as the agent is waiting.
            found = tx.execute(_STANDING, {"provider": name, "job": self._job_id}).first()
            run, is_troubled = found or (live_run(tx, self._job_id), True)
            trouble = cool_down.lock_trouble(tx, name) if is_troubled else None
            if trouble and trouble.stopped:
                return PROVIDER_STOPPED
            if trouble and trouble.until and cool_down.is_cooling_down(tx, trouble):
                # A probe that is under way may end the pause in a moment.
                if (left := trouble.until - tx.now) > cool_down.SHORT_PAUSE:
                    if trouble.kind == Fault.PLAN_SPENT:
                        return PLAN_SPENT
                    if fallback_for(tx, self._role, self._settings, run.model):
                        return FALLS_BACK
                return Cooling(left)
            match ledger.reserve(tx, run, self._role.usd, self.price, demand):
                case Grant() as grant:
                    is_probe = trouble is not None and cool_down.take_probe(tx, trouble)
                    return Permit(grant, Fault(trouble.kind) if trouble else None, is_probe)
                case Blocked() as blocked:
                    return blocked
                case Short(scope):
                    return out_of_money(scope)

    def signed_in(self) -> Provider | Failure:
        """The plan's provider, with a token for its key. Each request asks, as tokens expire."""
        try:
            return replace(self.provider, key=SecretStr(access_token(self._db, self._settings)))
        except Refused as refusal:
            return Failure(Fault.KEY, str(refusal))
        except Unavailable as outage:
            return Failure(Fault.BUSY, str(outage))

    def note_shortage(self) -> None:
        """Records that a budget above the run has ended it."""
        assert self._opening is not None
        with self._db.write(wake=False) as tx:
            run = live_run(tx, self._job_id)
            need = self._opening * OPENINGS_FOR_A_SUCCESSOR
            on_plan = self.provider.is_plan
            can_afford(tx, run.goal_id, run.task_id, need, on_plan=on_plan, source_id=run.source_id)

    def settle(self, grant: Grant, bill: Bill) -> None:
        with self._db.write(lock=LEDGER_LOCK, wake=False) as tx:
            ledger.settle(tx, grant.entry_id, bill.usd, bill.usage, exact=bill.is_exact)

    def note_fault(self, failure: Failure, by_probe: bool) -> None:
        assert isinstance(failure.cause, Fault)
        with self._db.write() as tx:
            cool_down.note_fault(
                tx,
                self.provider.name,
                failure.cause,
                failure.retry_after,
                by_probe=by_probe,
                message=failure.message,
            )

    def note_answer(self) -> None:
        with self._db.write() as tx:
            cool_down.note_answer(tx, self.provider.name)

    def note_recovery(self) -> None:
        with self._db.write() as tx:
            cool_down.note_recovery(tx, self.provider.name)
