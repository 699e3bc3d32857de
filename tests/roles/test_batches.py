from decimal import Decimal

from sqlalchemy import update

from hq_core.model.budgets import Entry
from hq_core.records.delivery.work import Change
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.team.batches import run_heading
from hq_core.rules.team import incarnations
from hq_core.rules.team.hires import assign_next_task
from hq_core.views.board.dossier import dossier_of
from hq_core.views.budgets.costs import costs_view
from hq_core.views.runs import run_rows
from tests.money.books import spend
from tests.roles.shelf import role_of
from tests.scene import some_work


def test_a_batch_leaves_work_that_needs_the_stronger_model_to_a_run_of_its_own(scene):
    run = scene.start(scene.specify())
    role, returned = role_of(scene, "coder"), scene.specify()
    for returns, is_handed in ((2, False), (1, True)):
        with scene.on(returned) as (_, task):
            task.round = returns
        with scene.as_run(run) as (tx, live):
            assert assign_next_task(tx, scene.settings, live, role) is is_handed


def test_each_task_of_a_batch_keeps_the_run_and_its_own_share_of_the_cost(scene):
    run = scene.start(first := scene.specify())
    role, second = role_of(scene, "coder"), scene.specify()
    spend(scene, run, "0.30")
    with scene.as_run(run) as (tx, run):
        tx.execute(update(Entry).values(output_tokens=700))
        incarnations.submit(tx, run, "Done.", some_work(), Change([], 0, 0, ""), {})
        assert assign_next_task(tx, scene.settings, run, role)
    spend(scene, run, "0.05")
    with scene.db.write() as tx:
        incarnations.end_incarnation(tx, run.id, Ending(Cause.FAILED, "it crashed"))

    def runs_of(name):
        with scene.on(name) as (tx, task):
            facts = ("name", "state", "reason", "usd", "tokens")
            return [tuple(row[fact] for fact in facts) for row in dossier_of(tx, task).runs]

    assert runs_of(first) == [("coder-1", "submitted", "", Decimal("0.30"), 700)]
    assert runs_of(second) == [("coder-1", "failed", "it crashed", Decimal("0.05"), 0)]
    with scene.db.read() as tx:
        assert [row["tasks"] for row in run_rows(tx) if row["task"]] == [[first, second]]
        assert run_heading(tx, run).startswith(f"coder-1 on {first}, {second}, ")
        assert (costs_view(tx).empty_ticks, costs_view(tx).empty_ticks_usd) == (0, 0)
