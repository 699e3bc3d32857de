"""Reserve, then settle: no request leaves unless every budget above it can pay its worst case.

Call these under `LEDGER_LOCK`.
"""

from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import bindparam, exists, func, insert, literal_column, select, update

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.locks import LEDGER_LOCK
from hq_core.model.budgets import NO_TASK, Booking, Entry, Scope
from hq_core.model.team import Run
from hq_core.records.budgets.allowances import today
from hq_core.records.budgets.balances import balances
from hq_core.records.budgets.prices import Price, Usage
from hq_core.records.budgets.providers import is_on_plan

# A reply that is cut shorter than this is seldom worth its request.
REPLY_FLOOR = 4096
LONGEST_REPLY = 32_000

_ENTER = insert(Entry).returning(Entry.id)
_SETTLE = update(Entry).where(Entry.id == bindparam("entry"))


@dataclass(frozen=True)
class Demand:
    """One request. `context` is the most tokens that its input can be."""

    context: int
    max_tokens: int
    start_up: bool = False
    handoff_to_come: bool = False


@dataclass(frozen=True)
class Grant:
    entry_id: int
    max_tokens: int
    usd: Decimal
    left: Decimal  # in the tightest budget, before this request
    tightest: Scope


@dataclass(frozen=True)
class Blocked:
    """The request must wait for others under way, which may yet cost less than their worst case."""


@dataclass(frozen=True)
class Short:
    scope: Scope


def reserve(
    tx: Tx, run: Run, own_budget: Decimal, price: Price, demand: Demand
) -> Grant | Blocked | Short:
    day, for_tact = today(tx), run.task_id is None
    own = (run.id, own_budget)
    above = balances(tx, run.goal_id, run.task_id, run=own, day=day, source_id=run.source_id)
    on_plan = is_on_plan(run.model)
    above = [balance for balance in above if balance.binds(on_plan=on_plan)]
    tightest = min(above, key=lambda balance: balance.left(for_tact=for_tact))
    left = tightest.left(for_tact=for_tact)
    free = min(balance.free(for_tact=for_tact) for balance in above)
    context = demand.context
    most = min(demand.max_tokens, LONGEST_REPLY)
    floor = min(most, REPLY_FLOOR)
    least = price.worst(context, floor)
    if left < least:
        return Short(tightest.scope)
    if free < least:
        return Blocked()
    handoff = price.worst(context + most, REPLY_FLOOR) if demand.handoff_to_come else 0
    spendable = min(free, left - handoff)
    reply = max(floor, price.longest_reply(spendable, context, most))
    usd = price.worst(context, reply)
    entry = {
        "run_id": run.id,
        "goal_id": run.goal_id,
        "task_id": run.task_id or NO_TASK,
        "round": run.round,
        "day": day,
        "start_up": demand.start_up and not for_tact,
        "booking": Booking.RESERVED,
        "usd": usd,
        "at": tx.now,
        "on_plan": on_plan,
    }
    entry_id = tx.connection().execute(_ENTER, entry).scalar_one()
    return Grant(entry_id, reply, usd, left, tightest.scope)


def settle(tx: Tx, entry_id: int, usd: Decimal, usage: Usage, *, exact: bool) -> None:
    """Books what a request cost. It may be repeated, and corrects an entry given up for lost."""
    settled = {
        "entry": entry_id,
        "booking": Booking.SETTLED if exact else Booking.ESTIMATED,
        "usd": usd,
        "input_tokens": usage.input,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write + usage.hour_cache_write,
        "output_tokens": usage.output,
    }
    tx.connection().execute(_SETTLE, settled)


def settle_ended_runs(tx: Tx, _: Settings | None = None) -> None:
    """Books what ended runs still have reserved as spent, as nobody knows the real cost."""
    ended = exists().where(Run.id == Entry.run_id, Run.ended_at.is_not(None))
    # As a parameter, the value could get a plan that ignores the partial index.
    lost = (Entry.booking == literal_column("'reserved'")) & ended
    if tx.scalar(select(Entry.id).where(lost).limit(1)) is None:
        return
    # Waiting could deadlock with a settlement that needs a run which this transaction changed.
    if tx.scalar(select(func.pg_try_advisory_xact_lock(LEDGER_LOCK))):
        tx.connection().execute(update(Entry).where(lost).values(booking=Booking.ESTIMATED))
