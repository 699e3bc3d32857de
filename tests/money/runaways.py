"""Sixteen workers race to spend one budget, while streams are cut and workers killed."""

import asyncio
import json
import random
from datetime import timedelta
from decimal import Decimal

from hq_core.base.storage.database import Database
from hq_core.model.budgets import Scope
from hq_core.model.team import Run
from hq_core.records.budgets import allowances
from hq_core.records.budgets.balances import balances
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.jobs.leases import claim
from hq_core.records.tasks.records import find_task
from hq_core.records.team.runs import end_run
from hq_core.rules.budgets import cool_down
from hq_core.rules.budgets.ledger import settle_ended_runs
from tests.crew import PROCESSES
from tests.money.till import Agent, Till
from tests.standins.model import bash
from tests.standins.provider import Turn
from tests.standins.vendors.common import Tokens
from workers.models import metered_model

CALLERS = 16


async def trial(scene, kind, seed):
    """Returns the budget, what was booked and billed, and how much went wrong on the way."""
    luck = random.Random(seed)
    scope, budget = [Scope.DAY, Scope.TASK, Scope.MONTH][seed % 3], Decimal(luck.randint(3, 8))

    def booked():
        with scene.db.read() as tx:
            above = balances(tx, 1, parent.id)
        return next((b.spent, b.reserved) for b in above if b.scope is scope)

    async with Till(scene, kind) as till:
        runs, parent = _hire(scene, scope, budget)
        # Its own sequence, which does not depend on when a worker is killed.
        provider, weather, go = (
            till.provider,
            random.Random(seed),
            scene.settings.home / f"go{seed}",
        )
        provider.turns = [Turn(cut_after=2)]
        provider.usual = lambda request: _turn(weather, kind, request)
        workers = {
            run.id: PROCESSES.Process(
                target=_work, args=(scene.settings, run, scene.now, go, luck.random())
            )
            for run in runs
        }
        kills = sorted(luck.sample(range(1, 30), 6), reverse=True)
        try:
            for worker in workers.values():
                worker.start()
            go.touch()
            while workers:
                await asyncio.sleep(0.1)
                billed = provider.billed
                assert billed <= sum(booked()) <= budget, seed
                while kills and workers and kills[-1] <= len(provider.requests):
                    kills.pop()
                    luck.choice(list(workers.values())).kill()
                _bury(scene, workers, provider)
        finally:
            for worker in workers.values():
                worker.kill()
                worker.join()
        _bury(scene, {}, provider)
        spent, reserved = booked()
        assert (reserved, provider.violations) == (0, []), seed
        assert budget / 2 < spent <= budget, seed
        assert provider.billed <= spent, seed
        lost = sum(entry.booking == "estimated" for entry in till.entries())
        return budget, spent, provider.billed, len(provider.requests), lost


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


def _turn(luck, kind, request):
    """Up to a token for each byte of text, often at the dearest rate."""
    if luck.random() < 0.03:
        return Turn(failure="overloaded", in_stream=luck.random() < 0.5)
    text = json.dumps(request.messages).count("~")
    dearest = "input" if kind == "gemini" else "cache_write"
    return Turn(
        output=luck.choice([50, 2_000, 8_000, 10**6]),
        tokens=Tokens(**{luck.choice([dearest, "input", "cache_read"]): text}),
        says=[bash("true")],
        cut_after=luck.randint(0, 5) if luck.random() < 0.12 else None,
        seconds=luck.random() / 10,
    )


def _bury(scene, workers, provider):
    with scene.db.write() as tx:
        for run_id, worker in list(workers.items()):
            if not worker.is_alive():
                assert workers.pop(run_id).exitcode in (0, -9)
                end_run(tx, tx.get_one(Run, run_id), "failed")
                # The clock stands still here, so a dead worker's probe would never lapse.
                cool_down.note_answer(tx, provider.name)
        settle_ended_runs(tx)


def _work(settings, run, now, go, seed):
    async def spend():
        luck = random.Random(seed)
        db = Database(settings.database_url.get_secret_value(), clock=lambda: now)
        agent = Agent(db, settings, run)
        async with agent.model.connected():
            while not go.exists():
                await asyncio.sleep(0.05)
            while await agent.ask("~" * luck.randint(1, 8_000)):
                pass

    # No pause after a fault, and no giving up: the ledger alone must hold them back.
    cool_down.PAUSES, metered_model.CUT_REPLIES_IN_A_ROW = (timedelta(0),), 100
    asyncio.run(spend())
