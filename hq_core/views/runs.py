"""The registry as plain values."""

from typing import Any

from sqlalchemy import select, true

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import task_name
from hq_core.model.team import Run
from hq_core.records.budgets.providers import is_on_plan
from hq_core.records.team.batches import tasks_of_runs, worst_cases


def run_rows(tx: Tx, goal_id: int | None = None) -> list[dict[str, Any]]:
    runs = select(Run).where(Run.goal_id == goal_id if goal_id else true()).order_by(Run.id)
    found = tx.scalars(runs).all()
    tasks, worst = tasks_of_runs(tx, found), worst_cases(tx, found)
    return [
        {
            "name": run.name,
            "role": run.role,
            "role_version": run.role_version,
            "task": run.task_id and task_name(run.task_id),
            "tasks": tasks[run.id],
            "state": run.state,
            "reason": run.reason,
            "model": run.model,
            "tokens": run.tokens,
            "usd": f"{run.usd:.6f}",
            "worst_case_usd": f"{worst.get(run.id, 0):.6f}",
            "on_plan": is_on_plan(run.model),
            "hired_at": run.hired_at.isoformat(),
            "ended_at": run.ended_at and run.ended_at.isoformat(),
        }
        for run in found
    ]
