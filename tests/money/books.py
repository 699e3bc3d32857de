"""Spending, written straight into the ledger."""

from decimal import Decimal

from hq_core.model.budgets import Booking, Entry
from hq_core.records.budgets.allowances import today
from hq_core.records.budgets.providers import is_on_plan
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.rules.team.incarnations import end_incarnation


def spend(scene, run, usd, *, start_up=False):
    with scene.db.write() as tx:
        where = {"goal_id": run.goal_id, "task_id": run.task_id or 0, "round": run.round}
        when = {"day": today(tx), "at": tx.now, "start_up": start_up}
        where["on_plan"] = is_on_plan(run.model)
        tx.add(Entry(run_id=run.id, booking=Booking.SETTLED, usd=Decimal(usd), **where, **when))


def spend_on(scene, name, usd):
    spend(scene, run := scene.start(name), usd)
    with scene.db.write() as tx:
        end_incarnation(tx, run.id, Ending(Cause.INTERRUPTED, "paused"))
