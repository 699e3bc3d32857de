"""A run that works through a batch has had several tasks, and `Run.task_id` is only its last.

The tallies know the others, as a run has made a model request for each task that it submitted.
"""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Select, case, exists, func, select, union
from sqlalchemy.orm import aliased

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import NO_TASK, Entry
from hq_core.model.steering import Phase
from hq_core.model.tallies import Tally
from hq_core.model.tasks import task_name
from hq_core.model.team import Run, RunState
from hq_core.records.chat.time_zone import owner_time

_earlier = aliased(Tally)
_IS_EARLIER = (_earlier.run_id == Run.id) & _earlier.task_id.not_in([Run.task_id, NO_TASK])
HAD_EARLIER_TASKS = exists().where(_IS_EARLIER).correlate(Run)


def tasks_of_runs(tx: Tx, runs: Sequence[Run]) -> dict[int, list[str]]:
    """By each run's id, the names of its tasks, with the last one last."""
    names: dict[int, list[str]] = defaultdict(list)
    if runs:
        span = Run.id.between(min(run.id for run in runs), max(run.id for run in runs))
        earlier = select(Run.id, _earlier.task_id).where(_IS_EARLIER, span).distinct()
        for run_id, task_id in tx.execute(earlier.order_by(_earlier.task_id)):
            names[run_id].append(task_name(task_id))
    return {run.id: [*names[run.id], task_name(run.task_id)] if run.task_id else [] for run in runs}


def worst_cases(tx: Tx, runs: Sequence[Run]) -> dict[int, Decimal]:
    """By run, the part of its cost that was booked at its worst. A run with none is left out."""
    estimated = select(Tally.run_id, func.sum(Tally.estimated_usd)).where(Tally.estimated_usd > 0)
    ids = [run.id for run in runs]
    span = Tally.run_id.between(min(ids, default=0), max(ids, default=0))
    found = dict(tx.execute(estimated.where(span).group_by(Tally.run_id)).all())
    return {each: found[each] for each in ids if each in found}


def run_heading(tx: Tx, run: Run) -> str:
    """The first line of a run's transcript."""
    tasks = tasks_of_runs(tx, [run])[run.id]
    about = f" on {', '.join(tasks)}" if tasks else ""
    return f"{run.name}{about}, {run.model}, hired {owner_time(tx, run.hired_at):%Y-%m-%d %H:%M}"


def runs_on(task_id: int) -> Select[*tuple[Any, ...]]:
    """The runs that worked on a task, newest first, each with what it did and spent on that one."""
    ids = union(
        select(Run.id).filter_by(task_id=task_id), select(Tally.run_id).filter_by(task_id=task_id)
    )
    went_on = Run.task_id != task_id

    def own(value: ColumnElement[Any], table: type[Entry | Phase | Tally]) -> ColumnElement[Any]:
        rows = select(value).where(table.run_id == Run.id, table.task_id == task_id)
        return rows.scalar_subquery()

    read = Entry.input_tokens + Entry.cache_read_tokens + Entry.cache_write_tokens
    tokens = own(func.coalesce(func.sum(read + Entry.output_tokens), 0), Entry)
    usd = own(func.coalesce(func.sum(Tally.usd), 0), Tally)
    left_at = own(func.max(Phase.ended_at), Phase)
    return (
        select(
            func.concat(Run.role, "-", Run.number).label("name"),
            case((went_on, RunState.SUBMITTED.value), else_=Run.state).label("state"),
            case((went_on, ""), else_=Run.reason).label("reason"),
            Run.model,
            case((HAD_EARLIER_TASKS, tokens), else_=Run.tokens).cast(BigInteger).label("tokens"),
            case((HAD_EARLIER_TASKS, usd), else_=Run.usd).label("usd"),
            own(func.coalesce(func.sum(Tally.estimated_usd), 0), Tally).label("worst_case_usd"),
            Run.hired_at,
            case((went_on, left_at), else_=Run.ended_at).label("ended_at"),
        )
        .where(Run.id.in_(ids))
        .order_by(Run.id.desc())
    )
