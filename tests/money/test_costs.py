"""The report's figures, and the commands that show and set money."""

import json
from datetime import UTC
from decimal import Decimal

import pytest
from sqlalchemy import func, select

from hq_core.base.storage import preferences
from hq_core.model.team import Activity, EventKind
from hq_core.records.chat.time_zone import set_time_zone
from hq_core.views.budgets.costs import costs_view
from hq_core.views.budgets.report import costs_in_brief
from hq_core.views.budgets.transcript import readable
from tests.host.admin import Admin
from tests.money.books import spend, spend_on


@pytest.fixture
def admin(scene, database_url, tmp_path):
    return Admin(tmp_path, HQ_DATABASE_URL=database_url)


def two_days_of_work(scene):
    with scene.db.write() as tx:
        set_time_zone(tx, "UTC")
    name = scene.say()
    spend(scene, scene.tact()[0], 1)
    returned = scene.start(scene.specify(name))
    spend(scene, returned, "0.5", start_up=True)
    spend(scene, returned, "1.5")
    scene.submit(returned)
    scene.check()
    with scene.on(name) as (_, task):
        task.round, task.state = 1, "open"
    scene.wait(days=1)
    kept = scene.start(name)
    spend(scene, kept, 1, start_up=True)
    spend(scene, kept, 3)
    scene.submit(kept)
    scene.check()
    scene.accept(name)
    spend_on(scene, scene.specify(title="Other work"), 3)


def test_where_the_money_went(scene):
    two_days_of_work(scene)
    with scene.db.read() as tx:
        costs = costs_view(tx)
        assert costs_view(tx, days=1).usd == 7
        assert costs_view(tx, tasks=1).by_task == costs.by_task[:1]
    assert [(share.name, share.usd) for share in costs.by_task] == [("T1", 6), ("T2", 3)]
    assert [(share.name, share.usd) for share in costs.by_role] == [("coder", 9), ("producer", 1)]
    assert [(day.usd, day.tax_usd) for day in costs.by_day[-3:]] == [(0, 0), (3, 3), (7, 1)]
    assert (costs.ticks, costs.usd_per_tick) == (3, 3)
    assert (costs.empty_ticks, costs.empty_ticks_usd) == (1, 3)
    assert (costs.accepted_tasks, costs.usd_per_accepted_task) == (1, 10)
    assert vars(costs.tax) == {"tacts": 1, "start_up": 1, "returned": 2, "share": Decimal("0.4")}
    assert costs.projected_month_usd == 10 + 5 * 26  # it is the 5th of March

    with scene.db.write() as tx:
        assert "Today: $7.00 of $30.00" in costs_in_brief(tx, 1)
        preferences.LANGUAGE.set(tx, "ru")
        assert "За 7 дней: $10.00" in costs_in_brief(tx, 1)
        assert "По ролям: программист $9.00, продюсер $1.00" in costs_in_brief(tx, 1)


def test_the_commands(admin, scene):
    def hq(*arguments):
        done = admin.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with scene.db.read() as tx:
        scene.now = tx.scalar(select(func.now()))
        assert costs_view(tx).usd == 0
    spend_on(scene, scene.specify(), "1.25")
    assert "T1      $1.25  Accept card payments" in hq("costs")

    hq("budget", "task", "T1", "$7.50")
    assert "monthly budget cannot be negative" in admin.refusal("budget", "month", "-5")
    rows = {row["budget"]: Decimal(row["usd"]) for row in json.loads(hq("budget", "--json"))}
    assert (rows["task"], rows["month"]) == (Decimal("7.5"), 300)

    hq("price", "set", "qwen3@ollama", "--input", "0", "--output", "0.25")
    prices = {row["model"]: row["output"] for row in json.loads(hq("price", "list", "--json"))}
    assert prices == {"qwen3@ollama": "0.25", "claude-opus-5-5": "20", "claude-sonnet-5-5": "10"}

    admin.env |= {"HQ_PROVIDER_LAB_API": "http://lab", "HQ_PROVIDER_LAB_KEY": "secret"}
    admin.env["HQ_PROVIDER_ODD_API"] = "http://me:secret@odd"
    listed = hq("providers")
    assert ("http://lab" in listed, "secret" in listed) == (True, False)


def test_a_long_result_is_shortened_and_cannot_pass_for_a_heading(scene):
    line = Activity(
        kind=EventKind.RESULT, tool="", failed=False, text="09:00:01 said\n" * 100, at=scene.now
    )
    short, whole = (readable(line, UTC, whole=whole).split("\n") for whole in (False, True))
    assert (len(short), len(whole)) == (14, 101)
    assert [text for text in whole if not text.startswith(" ")] == ["09:00:00 result"]
