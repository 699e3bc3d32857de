"""Where the money went, as plain data. It reads the tallies, never the ledger itself."""

import calendar
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, func, select, true
from sqlalchemy.orm import InstrumentedAttribute

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import NO_TASK
from hq_core.model.goals import Goal
from hq_core.model.tallies import DayTally, Tally
from hq_core.model.tasks import State, Task
from hq_core.model.team import TRIAL, Run
from hq_core.records.budgets.allowances import today
from hq_core.records.budgets.balances import balances
from hq_core.records.budgets.money import ZERO
from hq_core.records.team.batches import HAD_EARLIER_TASKS

DAYS = 30
TASKS = 10
PACE_DAYS = 7
_LEFT_NOTHING = ~Run.left_trace & Run.ended_at.is_not(None) & ~HAD_EARLIER_TASKS


@dataclass(frozen=True)
class Share:
    name: str
    usd: Decimal
    title: str = ""
    plan_usd: Decimal = ZERO


@dataclass(frozen=True)
class Day:
    day: date
    usd: Decimal
    tax_usd: Decimal


@dataclass(frozen=True)
class Standing:
    name: str
    spent: Decimal
    budget: Decimal


@dataclass(frozen=True)
class Tax:
    """Three kinds of overhead that do not overlap.

    The start-up of returned work counts as returned.
    """

    tacts: Decimal
    start_up: Decimal
    returned: Decimal
    share: Decimal


@dataclass(frozen=True)
class Costs:
    """Totals and days are money paid. The averages and the tax include plan use at list price."""

    usd: Decimal
    plan_usd: Decimal
    estimated_usd: Decimal
    by_goal: list[Share]
    by_task: list[Share]
    by_role: list[Share]
    by_model: list[Share]
    by_day: list[Day]
    ticks: int
    usd_per_tick: Decimal
    empty_ticks: int
    empty_ticks_usd: Decimal
    accepted_tasks: int
    usd_per_accepted_task: Decimal
    tax: Tax
    today: list[Standing]
    month: Standing
    projected_month_usd: Decimal


def costs_view(tx: Tx, goal_id: int | None = None, days: int = DAYS, tasks: int = TASKS) -> Costs:
    """The last `days` days, with the dearest `tasks`. The month is the whole installation's."""
    last = today(tx)
    period = [last - timedelta(days=back) for back in reversed(range(days))]
    within = Tally.day >= period[0]
    within &= (Tally.goal_id == goal_id) if goal_id else true()
    goals = dict(tx.execute(select(Goal.id, Goal.name).order_by(Goal.id)).all())

    is_tact, returned = Tally.task_id == NO_TASK, Tally.round < Task.round
    is_empty = ~is_tact & _LEFT_NOTHING
    sums = tx.execute(
        select(
            Tally.day,
            Tally.goal_id,
            Run.role,
            Run.model,
            Tally.on_plan,
            func.sum(Tally.usd).label("usd"),
            _sum(Tally.estimated_usd, ~Tally.on_plan).label("estimated"),
            _sum(Tally.usd, is_tact & (Run.role != TRIAL)).label("tacts"),
            _sum(Tally.start_up_usd, ~returned).label("start_up"),
            _sum(Tally.usd, returned).label("returned"),
            _sum(Tally.usd, is_empty).label("empty"),
        )
        .join(Run, Run.id == Tally.run_id)
        .outerjoin(Task, Task.id == Tally.task_id)
        .where(within)
        .group_by(Tally.day, Tally.goal_id, Run.role, Run.model, Tally.on_plan)
    ).all()
    usd, estimated, tacts, start_up, sent_back, wasted = (
        sum((getattr(row, name) for row in sums), ZERO)
        for name in ("usd", "estimated", "tacts", "start_up", "returned", "empty")
    )
    ticks, empty_ticks = tx.execute(
        select(func.count(), func.count().filter(_LEFT_NOTHING)).where(
            Run.id.in_(select(Tally.run_id).where(within, ~is_tact))
        )
    ).one()
    accepted = tx.execute(
        select(func.count())
        .where(Task.id.in_(select(Tally.task_id).where(within)))
        .where(Task.state.in_([State.ACCEPTED, State.DONE]), Task.submission_id.is_not(None))
    ).scalar_one()

    # A trial's ticks and tasks are not here, so its cost would distort the averages.
    on_work = usd - sum((row.usd for row in sums if row.role == TRIAL), ZERO)
    paid = [row for row in sums if not row.on_plan]
    paid_usd = sum((row.usd for row in paid), ZERO)
    daily = _summed((str(row.day), row.usd) for row in paid)
    taxed = _summed((str(row.day), row.tacts + row.start_up + row.returned) for row in paid)
    above = {name: balances(tx, each) for each, name in goals.items() if goal_id in (None, each)}
    month = next(iter(above.values()))[0]
    return Costs(
        usd=paid_usd,
        plan_usd=usd - paid_usd,
        estimated_usd=estimated,
        by_goal=_shares(sums, lambda row: goals[row.goal_id]),
        by_task=_dearest_tasks(tx, within, tasks),
        by_role=_shares(sums, lambda row: row.role),
        by_model=_shares(sums, lambda row: row.model),
        by_day=[Day(day, daily[str(day)], taxed[str(day)]) for day in period],
        ticks=ticks,
        usd_per_tick=_ratio(on_work - tacts, ticks),
        empty_ticks=empty_ticks,
        empty_ticks_usd=wasted,
        accepted_tasks=accepted,
        usd_per_accepted_task=_ratio(on_work, accepted),
        tax=Tax(tacts, start_up, sent_back, _ratio(tacts + start_up + sent_back, on_work)),
        today=[Standing(name, day.spent, day.budget) for name, (_, day) in above.items()],
        month=Standing(f"{last:%Y-%m}", month.spent, month.budget),
        projected_month_usd=month.spent + _rest_of_month(tx, last),
    )


def _rest_of_month(tx: Tx, day: date) -> Decimal:
    """Projects spending at the pace of the last week, or of all days so far if they are fewer."""
    first = tx.scalar(select(func.min(DayTally.day))) or day
    days = max(1, min(PACE_DAYS, (day - first).days + 1))
    recent = select(func.sum(DayTally.usd)).where(DayTally.day > day - timedelta(days=days))
    to_come = calendar.monthrange(day.year, day.month)[1] - day.day
    return _ratio((tx.scalar(recent) or ZERO) * to_come, days)


def _dearest_tasks(tx: Tx, within: ColumnElement[bool], most: int) -> list[Share]:
    usd = func.sum(Tally.usd).label("usd")
    on_plan = _sum(Tally.usd, Tally.on_plan.is_(True)).label("on_plan")
    summed = select(Tally.task_id, usd, on_plan).where(within, Tally.task_id != NO_TASK)
    top = summed.group_by(Tally.task_id).order_by(usd.desc()).limit(most).subquery()
    rows = select(Task, top.c.usd, top.c.on_plan).join(top, top.c.task_id == Task.id)
    dearest = tx.execute(rows.order_by(top.c.usd.desc(), Task.id))
    return [Share(task.name, spent - plan, task.title, plan) for task, spent, plan in dearest]


def _sum(usd: InstrumentedAttribute[Decimal], where: ColumnElement[bool]) -> ColumnElement[Decimal]:
    return func.coalesce(func.sum(usd).filter(where), 0)


def _summed(amounts: Iterable[tuple[str, Decimal]]) -> dict[str, Decimal]:
    summed: dict[str, Decimal] = defaultdict(Decimal)
    for name, usd in amounts:
        summed[name] += usd
    return summed


def _shares(sums: Sequence[Any], name_of: Callable[[Any], str]) -> list[Share]:
    paid = _summed((name_of(row), row.usd) for row in sums if not row.on_plan)
    plan = _summed((name_of(row), row.usd) for row in sums if row.on_plan)
    shares = (Share(name, paid[name], plan_usd=plan[name]) for name in {*paid, *plan})
    return sorted(shares, key=lambda share: (-share.usd - share.plan_usd, share.name))


def _ratio(usd: Decimal, over: Decimal | int) -> Decimal:
    return round(usd / over, 6) if over else ZERO
