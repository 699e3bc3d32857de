"""How each budget above a run stands, read in one query from the ledger's tallies."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from sqlalchemy import text

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Scope
from hq_core.records.budgets.allowances import DEFAULTS, KEPT_FOR_TACTS, period_start, today
from hq_core.records.budgets.money import ZERO

_BALANCES = text("""
    WITH RECURSIVE above(id, parent_id) AS (
        SELECT id, parent_id FROM tasks WHERE id = :task
        UNION SELECT tasks.id, tasks.parent_id FROM tasks JOIN above ON tasks.id = above.parent_id
    ), spending(scope, subject_id, period, usd, reserved_usd, plan_usd) AS (
        SELECT 'month', 0, CAST(:month AS date), sum(usd), sum(reserved_usd), 0
            FROM day_tallies WHERE day >= :month
        UNION ALL SELECT 'day', :goal, :day, sum(usd), sum(reserved_usd), 0
            FROM day_tallies WHERE day >= :day AND goal_id = :goal
        UNION ALL SELECT 'source', :source, :day, sum(tallies.usd), sum(reserved_usd), 0
            FROM tallies JOIN runs ON runs.id = run_id
            WHERE :source > 0 AND day >= :day AND source_id = :source HAVING :source > 0
        UNION ALL SELECT 'task', id, NULL, usd, reserved_usd, plan_usd
            FROM above LEFT JOIN task_tallies ON task_id = id
        UNION ALL SELECT 'run', :run, NULL, sum(usd), sum(reserved_usd), sum(usd * on_plan::int)
            FROM tallies WHERE run_id = :run
    )
    SELECT scope, subject_id, coalesce(spending.usd, 0), coalesce(reserved_usd, 0),
        coalesce(plan_usd, 0),
        coalesce(allowances.usd, (
            SELECT usd FROM allowances AS each_task WHERE spending.scope = 'task'
            AND each_task.scope = 'each task' AND each_task.subject_id = :goal
        )),
        CASE WHEN added_for IS NOT DISTINCT FROM period THEN coalesce(added_usd, 0) ELSE 0 END
    FROM spending LEFT JOIN allowances USING (scope, subject_id)
""")


@dataclass(frozen=True)
class Balance:
    scope: Scope
    subject_id: int
    budget: Decimal
    spent: Decimal
    reserved: Decimal
    on_plan: Decimal = ZERO  # the part of `spent` that a plan paid for
    kept_for_tacts: Decimal = ZERO

    def binds(self, *, on_plan: bool) -> bool:
        """Whether this budget limits a request.

        A plan costs the owner nothing by the day, but a runaway or a stranger must still stop.
        """
        return not on_plan or self.scope in (Scope.RUN, Scope.TASK, Scope.SOURCE)

    def left(self, *, for_tact: bool) -> Decimal:
        """What remains if the requests under way turn out to cost nothing."""
        return max(ZERO, self.budget - self.spent - (ZERO if for_tact else self.kept_for_tacts))

    def free(self, *, for_tact: bool) -> Decimal:
        """What remains if every request under way costs its worst case."""
        return max(ZERO, self.left(for_tact=for_tact) - self.reserved)


def balances(
    tx: Tx,
    goal_id: int,
    task_id: int | None = None,
    *,
    run: tuple[int, Decimal] | None = None,
    day: date | None = None,
    source_id: int | None = None,
) -> list[Balance]:
    """Those of the month, the goal's day, the source's, the task with its ancestors, the run."""
    day = day or today(tx)
    run_id, run_budget = run or (0, ZERO)
    usual = DEFAULTS | {Scope.TASK: DEFAULTS[Scope.EACH_TASK], Scope.RUN: run_budget}
    tx.flush()
    where = {"goal": goal_id, "task": task_id or 0, "run": run_id, "source": source_id or 0}
    rows = tx.execute(_BALANCES, where | {"day": day, "month": period_start(Scope.MONTH, day)})
    month, daily, *others = sorted(
        (
            Balance(Scope(scope), subject, (usual[scope] if own is None else own) + added, *used)
            for scope, subject, *used, own, added in rows
            if run or scope != Scope.RUN
        ),
        key=lambda balance: -list(Scope).index(balance.scope),
    )
    return [
        replace(month, kept_for_tacts=KEPT_FOR_TACTS * min(daily.budget, month.budget)),
        *(
            replace(each, kept_for_tacts=KEPT_FOR_TACTS * each.budget)
            if each.scope in (Scope.DAY, Scope.SOURCE)
            else each
            for each in (daily, *others)
        ),
    ]
