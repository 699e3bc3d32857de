"""What the gateway and `hq costs` add, on a million ledger rows."""

import asyncio
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import aiohttp
from sqlalchemy import text

from hq_admin.servers.postgres import Postgres
from hq_core.budgets import allowances
from hq_core.goals.naming import find_goal
from hq_core.storage.database import Database
from hq_core.storage.migrate import migrate
from tests.host.admin import Admin
from tests.money.till import Till, request
from tests.scene import Scene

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


async def added_before_first_byte(scene: Scene, folder: Path, kilobytes: int, grows: bool) -> float:
    async with Till(scene, folder) as till, aiohttp.ClientSession() as direct:
        agent = await till.agent(usd=Decimal(1000), context_tokens=900_000)
        times: dict[str, list[float]] = {till.provider.url: [], "http://gateway": []}
        texts = [f"line {n} of the file\n" * 50 for n in range(kilobytes)]
        for turn in range(100):
            texts = [*texts, "ok", "more"] if grows else [str(turn), *texts[1:]]
            body = json.dumps(request(*texts)).encode()
            for client, (address, taken) in zip((direct, agent.client), times.items(), strict=True):
                began = time.perf_counter()
                async with client.post(f"{address}/v1/messages", data=body) as answer:
                    await answer.content.readany()
                    taken.append(1000 * (time.perf_counter() - began))
                    assert answer.status == 200
                    await answer.read()
                await asyncio.sleep(0.02)
            till.provider.requests.clear()
    return statistics.median(
        through - plain for plain, through in zip(*times.values(), strict=True)
    )


def seconds(command: Callable[[], object]) -> float:
    began = time.perf_counter()
    command()
    return time.perf_counter() - began


def measure() -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as name, Postgres(folder := Path(name)).used() as url:
        migrate(Database(url))
        with closing(Scene(url, folder)) as scene:
            scene.now = datetime.now(UTC)
            with scene.db.write() as tx:
                tx.execute(text(HISTORY))
                allowances.set_monthly_budget(tx, Decimal(50_000))
                allowances.set_daily_budget(tx, find_goal(tx), Decimal(5_000))
                allowances.set_task_budget_default(tx, find_goal(tx), Decimal(1_000))
            for kilobytes, grows in ((20, True), (500, True), (500, False)):
                name = f"added to {kilobytes} KB, {'a next turn' if grows else 'all new'}, ms"
                figures[name] = asyncio.run(
                    added_before_first_byte(scene, folder, kilobytes, grows)
                )
        admin = Admin(folder, HQ_DATABASE_URL=url)
        for command in ("migrate", "costs"):
            taken = [seconds(lambda c=command: admin.run(c).check_returncode()) for _ in range(5)]
            figures[f"hq {command}, s"] = statistics.median(taken)
    return figures
