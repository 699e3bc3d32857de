"""Sixteen workers race to spend one budget, while streams are cut and workers killed."""

import asyncio
import random
import tempfile
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import aiohttp

from hq_core.budgets import allowances, cool_down
from hq_core.budgets.balances import balances
from hq_core.budgets.ledger import settle_for_the_dead
from hq_core.budgets.tables import Scope
from hq_core.goals.naming import find_goal
from hq_core.jobs.leases import claim
from hq_core.storage.database import Database
from hq_core.tasks.records import find_task
from hq_core.team.runs import end_run
from hq_core.team.tables import Run
from tests.crew import PROCESSES
from tests.money.provider import Turn, failure
from tests.money.till import Till

CALLERS = 16


async def trial(scene, seed):
    """Returns the budget, what was booked and billed, and how much went wrong on the way."""
    luck = random.Random(seed)
    scope, budget = [Scope.DAY, Scope.TASK, Scope.MONTH][seed % 3], Decimal(luck.randint(3, 8))
    runs, parent = _hire(scene, scope, budget)

    def booked():
        with scene.db.read() as tx:
            above = balances(tx, 1, parent.id)
        return next((b.spent, b.reserved) for b in above if b.scope is scope)

    with tempfile.TemporaryDirectory() as folder:
        async with Till(scene, Path(folder)) as till:
            # Its own sequence, which does not depend on when a worker is killed.
            weather = random.Random(seed)
            till.provider.turns = [Turn(cut_after=2)]
            till.provider.usual = lambda body: _turn(weather, body)
            workers = {
                run.id: PROCESSES.Process(
                    target=_work, args=(till.settings, run, scene.now, folder, luck.random())
                )
                for run in runs
            }
            kills = sorted(luck.sample(range(1, 30), 6), reverse=True)
            try:
                await asyncio.to_thread(lambda: [worker.start() for worker in workers.values()])
                (Path(folder) / "go").touch()
                while workers:
                    await asyncio.sleep(0.1)
                    billed = till.provider.billed
                    assert billed <= sum(await asyncio.to_thread(booked)) <= budget, seed
                    while kills and workers and kills[-1] <= len(till.provider.requests):
                        kills.pop()
                        luck.choice(list(workers.values())).kill()
                    await asyncio.to_thread(_bury, scene, workers)
            finally:
                for worker in workers.values():
                    worker.kill()
                    worker.join()
            _bury(scene, {})
            spent, reserved = booked()
            assert reserved == 0, seed
            assert budget / 2 < spent <= budget, seed
            assert till.provider.billed <= spent, seed
            lost = sum(entry.booking == "estimated" for entry in till.entries())
            return budget, spent, till.provider.billed, len(till.provider.requests), lost


def _hire(scene, scope, budget):
    scene.slots = CALLERS
    parent = scene.task(scene.say())
    names = [scene.specify() for _ in range(CALLERS)]
    scene.dispatch()
    runs = scene.live_runs()[-CALLERS:]
    with scene.db.write() as tx:
        for run in runs:
            claim(tx, run.job_id, "here")
        for name in names:
            find_task(tx, name).parent_id = parent.id
        match scope:
            case Scope.DAY:
                allowances.set_daily_budget(tx, find_goal(tx), budget)
            case Scope.TASK:
                allowances.set_task_budget(tx, parent, budget)
            case Scope.MONTH:
                allowances.set_monthly_budget(tx, budget)
    return runs, parent


def _turn(luck, body):
    """Up to a token for each byte of text, often at the dearest rate."""
    if luck.random() < 0.03:
        return failure(luck.choice([429, 500, 529]))
    text = sum(len(message["content"]) for message in body["messages"])
    kind = luck.choice(["cache_creation_input_tokens", "input_tokens", "cache_read_input_tokens"])
    return Turn(
        output=luck.choice([50, 2_000, 8_000, 10**6]),
        usage={kind: text},
        cut_after=luck.randint(0, 3) if luck.random() < 0.12 else None,
        seconds=luck.random() / 10,
    )


def _bury(scene, workers):
    with scene.db.write() as tx:
        for run_id, worker in list(workers.items()):
            if not worker.is_alive():
                assert workers.pop(run_id).exitcode in (0, -9)
                end_run(tx, tx.get_one(Run, run_id), "failed")
                # The clock stands still here, so a dead worker's probe would never lapse.
                cool_down.note_answer(tx, "main")
        settle_for_the_dead(tx)


def _work(settings, run, now, folder, seed):
    async def spend():
        luck, texts = random.Random(seed), []
        db = Database(settings.database_url.get_secret_value(), clock=lambda: now)
        async with Till(SimpleNamespace(db=db, settings=settings), Path(folder)) as till:
            till.settings = settings
            agent = await till.agent(run)
            while not (Path(folder) / "go").exists():
                await asyncio.sleep(0.05)
            while not agent.endings:
                texts += ["x" * luck.randint(1, 8_000)]
                with suppress(aiohttp.ClientError):
                    await agent.ask(*texts)

    # No pause after a fault: the ledger alone must hold them back.
    cool_down.PAUSES = (timedelta(0),)
    asyncio.run(spend())
