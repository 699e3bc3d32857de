"""A trial spends in an HQ of its own. This makes the owner's day and month pay for it.

Call these under `LEDGER_LOCK`.
"""

from decimal import Decimal

from sqlalchemy import func, select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import NO_TASK, Booking, Entry
from hq_core.model.team import TRIAL, Run, RunState
from hq_core.records.budgets.allowances import today
from hq_core.records.budgets.balances import balances
from hq_core.records.budgets.money import ZERO, dollars
from hq_core.records.budgets.prices import Usage
from hq_core.records.budgets.providers import is_on_plan
from hq_core.rules.budgets.ledger import settle


def hold_money(tx: Tx, goal_id: int, model: str, usd: Decimal) -> int:
    """Books the worst case in advance, so that it stands if the trial is killed."""
    for balance in balances(tx, goal_id):
        if (free := balance.free(for_tact=False)) < usd:
            raise Refused(
                f"The {balance.scope}'s budget has {dollars(free)} left, and the next commit may "
                f"cost {dollars(usd)}: raise it with `hq budget`, lower --usd, or go on later."
            )
    return _enter(tx, goal_id, model, usd, Booking.ESTIMATED)


def release_money(tx: Tx, entry_id: int, spent: dict[str, Decimal]) -> None:
    """Replaces a hold with what each model really cost."""
    goal_id = tx.get_one(Entry, entry_id).goal_id
    settle(tx, entry_id, ZERO, Usage(), exact=True)
    for model, usd in spent.items():
        if usd > 0:
            _enter(tx, goal_id, model, usd, Booking.SETTLED)


def _enter(tx: Tx, goal_id: int, model: str, usd: Decimal, booking: Booking) -> int:
    entry = Entry(
        run_id=_run_of(tx, goal_id, model).id, goal_id=goal_id, task_id=NO_TASK, round=0,
        day=today(tx), start_up=False, booking=booking, usd=usd, at=tx.now,
        on_plan=is_on_plan(model),
    )  # fmt: skip
    tx.add(entry)
    tx.flush()
    return entry.id


def _run_of(tx: Tx, goal_id: int, model: str) -> Run:
    """Each entry needs a run. One that has ended stands for all of a model's trials in a goal."""
    if run := tx.scalar(select(Run).filter_by(goal_id=goal_id, role=TRIAL, model=model)):
        return run
    last = tx.scalar(select(func.max(Run.number)).filter_by(role=TRIAL))
    run = Run(
        goal_id=goal_id, role=TRIAL, number=(last or 0) + 1, role_version=0, model=model,
        state=RunState.FINISHED, left_trace=True, hired_at=tx.now, ended_at=tx.now,
    )  # fmt: skip
    tx.add(run)
    tx.flush()
    return run
