"""HQ's own time for a turn, and for `hq costs`, on a million ledger rows.

A turn runs from the start of one reply to the arrival of the next request. In between, a real job
reads the reply, settles it, runs a command in its sandbox, looks for steering and reserves anew.
"""

import statistics
from contextlib import closing
from decimal import Decimal

from sqlalchemy import text

from benchmarks.rig import fresh_database, median_ms
from hq_core.records.budgets import allowances
from hq_core.records.goals.find_goal import find_goal
from tests.crew import Crew
from tests.host.admin import Admin
from tests.host.processes import until
from tests.standins.model import FIX, bash, hq
from tests.standins.provider import KINDS, Provider

TURN = 150
AROUND = 10  # each figure is the median of this many turns on either side

# 10,000 tasks and 40,000 runs of 25 requests each, all in the last 30 days.
HISTORY = """
    INSERT INTO tasks (goal_id, state, origin, title, round, created_at, moved_at)
    SELECT 1, 'done', 'owner', 'Task ' || n, mod(n, 2), now(), now()
    FROM generate_series(1, 10000) AS n;
    INSERT INTO runs (goal_id, task_id, round, role, number, role_version, model, state, reason,
        left_trace, tokens, usd, hired_at, ended_at)
    SELECT 1, CASE WHEN mod(n, 4) > 0 THEN n / 4 + 1 END, 0,
        (ARRAY['producer', 'coder', 'writer', 'reviewer'])[mod(n, 4) + 1], n, 0,
        'claude-sonnet-5-5', 'submitted', '', mod(n, 9) > 0, 0, 0, now(), now()
    FROM generate_series(0, 39999) AS n;
    INSERT INTO ledger (run_id, goal_id, task_id, round, day, start_up, booking, usd, at)
    SELECT id, 1, coalesce(task_id, 0), 0, current_date - (30 - id * 30 / 40000)::int, n < 4,
        'settled', random() / 100, now()
    FROM runs, generate_series(1, 25) AS n;
    ANALYZE
"""


def coder(talk):
    """Each result is about 1.5 KB."""
    for turn in range(TURN + AROUND):
        yield bash(f"seq {turn * 1000} {turn * 1000 + 220}")
    yield bash(FIX)
    yield hq("submit", task=talk.task, summary="Cards are accepted.")


def turn_times(crew, kind):
    with closing(Provider(kind)) as provider:
        provider.role = coder
        crew.use_settings(provider.settings_for(crew.settings, crew.db))
        name = crew.specify()
        until(lambda: crew.task(name).state == "accepted" or provider.violations, 900)
        assert provider.violations == []
        crew.await_rest()
    turns = zip(provider.answered, provider.arrived[1:], strict=False)
    return [1000 * (arrived - answered) for answered, arrived in turns]


def measure():
    figures = {}
    with fresh_database() as (url, folder):
        with closing(Crew(url, folder)) as crew:
            with crew.db.write() as tx:
                tx.execute(text(HISTORY))
                allowances.set_monthly_budget(tx, Decimal(50_000))
                allowances.set_daily_budget(tx, find_goal(tx), Decimal(5_000))
            for kind in KINDS:
                times = turn_times(crew, kind)
                for turn in (AROUND, TURN):
                    name = f"a tool call and the next request at turn {turn}, on {kind}, ms"
                    figures[name] = statistics.median(times[turn - AROUND : turn + AROUND])
        admin = Admin(folder, HQ_DATABASE_URL=url)
        for command in ("migrate", "costs"):
            taken = median_ms(lambda c=command: admin.run(c).check_returncode(), 5)
            figures[f"hq {command}, s"] = taken / 1000
    return figures
