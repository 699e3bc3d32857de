"""Money against the registry: spending that the runs do not account for, or that bought nothing."""

from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal

from sqlalchemy import func, select

from hq_core.base.storage.database import Tx
from hq_core.model.blind_spots import Spot
from hq_core.model.budgets import NO_TASK
from hq_core.model.tallies import Tally
from hq_core.model.tasks import State, Task, task_name
from hq_core.model.team import TRIAL, Run
from hq_core.records.budgets.allowances import today
from hq_core.records.budgets.money import CENT, ZERO, dollars
from hq_core.rules.blind_spots.findings import MOST, Found, new_finding

RECENT = timedelta(days=7)
NOTABLE_USD = Decimal(1)
WASTED_USD = Decimal(20)


def walk_money(tx: Tx, goal_id: int) -> Iterator[Found]:
    is_recent = (Tally.goal_id == goal_id) & (Tally.day >= today(tx) - RECENT)
    booked, guessed = func.sum(Tally.usd), func.sum(Tally.estimated_usd)
    runs = (
        select(Run, booked, guessed)
        .join(Tally, Tally.run_id == Run.id)
        .where(Run.id.in_(select(Tally.run_id).where(is_recent)), Run.ended_at.is_not(None))
        .where(Run.role != TRIAL)  # which books its worst case in advance
        .group_by(Run.id)
        .order_by(Run.id.desc())
        .limit(MOST)
    )
    for run, usd, _ in tx.execute(runs.having(func.abs(booked - Run.usd) >= CENT)):
        amounts = {"ledger": dollars(usd), "registry": dollars(run.usd)}
        yield new_finding(Spot.MONEY, "mismatch", run.id, None, run=run.name, **amounts)
    for run, _, usd in tx.execute(runs.having(guessed >= NOTABLE_USD)):
        yield new_finding(Spot.MONEY, "unmetered", run.id, run=run.name, usd=dollars(usd))

    on_tasks = is_recent & (Tally.task_id != NO_TASK)
    traceless = (
        select(Tally.task_id, booked)
        .join(Run, Run.id == Tally.run_id)
        .where(on_tasks, Run.ended_at.is_not(None), ~Run.left_trace)
        .group_by(Tally.task_id)
        .having(booked >= NOTABLE_USD)
    )
    for task_id, usd in tx.execute(traceless.order_by(Tally.task_id.desc()).limit(MOST)):
        yield new_finding(
            Spot.MONEY, "traceless", task_id, name=task_name(task_id), usd=dollars(usd)
        )

    if (usd := tx.scalar(select(booked).where(on_tasks)) or ZERO) >= WASTED_USD:
        finished = Task.state.in_([State.ACCEPTED, State.DONE]) & Task.role.is_not(None)
        last = tx.scalar(select(func.max(Task.moved_at)).where(Task.goal_id == goal_id, finished))
        if last is None or last < tx.now - RECENT:
            yield new_finding(Spot.MONEY, "barren", last and last.timestamp(), usd=dollars(usd))
