"""Dispatch at scale. Incarnations are simulated: they do a real one's writes, and run no agent."""

import os
import random
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from decimal import Decimal

import psutil
from pydantic import SecretStr
from sqlalchemy import func, select, text

from benchmarks.rig import fill, fresh_database, median_ms
from hq_admin.servers.valkey import Valkey
from hq_core.base.storage.database import Database
from hq_core.base.storage.locks import LEDGER_LOCK
from hq_core.model.jobs import Job
from hq_core.model.team import Run
from hq_core.records.budgets import allowances
from hq_core.records.budgets.prices import Usage, price_of
from hq_core.records.budgets.providers import MAIN, find_provider
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.jobs import leases
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.jobs.hosts import register_host
from hq_core.records.team.runs import live_run
from hq_core.rules.budgets import ledger
from hq_core.rules.steering.phases import begin_work
from hq_core.rules.team import incarnations
from tests.host.admin import HQ
from tests.scene import Scene
from workers.processes.dispatcher import take_steps
from workers.processes.job_runner import BEAT_SECONDS
from workers.processes.queues import connect_redis, enqueue_waiting, open_queue

SLOTS_A_HOST = 8
LIVE_SECONDS = 20
# A real one lives for minutes, so this is a far higher turnover than HQ will meet.
REQUESTS_A_LIFE, SECONDS_A_REQUEST = 4, 10
MADE_WAY = Ending(Cause.INTERRUPTED, "it made way")
PLENTY = Decimal(100_000)


class Fleet:
    def __init__(self, db, settings, count):
        self.db, self.settings, self.count = db, settings, count
        # A heartbeat has a thread and a connection of its own, so it never waits behind a write.
        self.beats, self.held = Database(db.url, db._clock), set()
        self.redis = connect_redis(settings, max_connections=count)
        fill(db, count, "history")
        with db.write() as tx:
            tx.execute(text("UPDATE tasks SET state = 'open', stopped = false"))
            allowances.set_monthly_budget(tx, PLENTY)
            allowances.set_daily_budget(tx, find_goal(tx), PLENTY)
            self.price = price_of(tx, find_provider(settings, MAIN), settings.role_model)
        self.report()

    def report(self):
        with self.beats.write_unlocked() as tx:
            for number in range(self.count // SLOTS_A_HOST):
                register_host(tx, f"host-{number}", SLOTS_A_HOST)

    def dispatch(self, *, sweep):
        take_steps(self.db, self.settings, sweep=sweep)
        enqueue_waiting(self.db, self.redis, again=sweep)

    def take(self):
        queue = open_queue("incarnations", self.redis)
        if not (popped := self.redis.blpop([queue.key], 1)):
            return None
        [job_id] = queue.fetch_job(popped[1].decode()).args
        with self.db.write_unlocked() as tx:
            if not leases.claim(tx, job_id, "host-0"):
                return None
        self.held.add(job_id)
        with self.db.write(wake=False) as tx:
            run = live_run(tx, job_id)
            begin_work(tx, run, incarnations.own_task(tx, run))
        return run

    def beat(self, job_id):
        with self.beats.write_unlocked() as tx:
            if not leases.renew(tx, job_id):
                self.held.discard(job_id)

    def keep_alive(self, seconds, until=lambda: False):
        deadline = time.monotonic() + seconds
        while (began := time.monotonic()) < deadline and not until():
            self.report()
            for job_id in list(self.held):
                self.beat(job_id)
            time.sleep(max(0, began + BEAT_SECONDS - time.monotonic()))

    def request(self, run):
        with self.db.write(lock=LEDGER_LOCK, wake=False) as tx:
            grant = ledger.reserve(tx, run, PLENTY, self.price, ledger.Demand(20_000, 4_000))
        with self.db.write(lock=LEDGER_LOCK, wake=False) as tx:
            ledger.settle(tx, grant.entry_id, Decimal("0.01"), Usage(2_000, 200), exact=True)

    def comment(self, run):
        with self.db.write() as tx:
            incarnations.comment(tx, live_run(tx, run.job_id), "One more piece works.")

    def end(self, run):
        with self.db.write() as tx:
            incarnations.end_incarnation(tx, live_run(tx, run.job_id).id, MADE_WAY)


@contextmanager
def fleet_of(count, *, real_clock):
    with (
        fresh_database() as (url, folder),
        Valkey(folder / "valkey").used() as redis_url,
        closing(Scene(url, folder)) as scene,
    ):
        settings = scene.settings.model_copy(update={"redis_url": SecretStr(redis_url)})
        yield Fleet(Database(url) if real_clock else scene.db, settings, count)


def each_step(fleet):
    """One thing at a time, on a clock that stands still."""
    passes = []
    while len(open_queue("incarnations", fleet.redis)) < fleet.count:
        passes.append(median_ms(lambda: fleet.dispatch(sweep=False), 1))
        assert len(passes) <= fleet.count, "the dispatcher has stopped hiring"
    figures = {"hiring them all, ms": sum(passes), "the longest pass of that, ms": max(passes)}
    runs = [fleet.take() for _ in range(10)]
    with fleet.db.write_unlocked() as tx:
        for job_id in tx.scalars(select(Job.id).where(leases.WAITING)).all():
            leases.claim(tx, job_id, "host-0")
        tx.execute(text("ANALYZE"))
    fleet.redis.flushall()
    return figures | {
        "a pass after a change, ms": median_ms(lambda: fleet.dispatch(sweep=False), 19),
        "a sweep, ms": median_ms(lambda: fleet.dispatch(sweep=True), 19),
        "a heartbeat, ms": median_ms(lambda: fleet.beat(runs[0].job_id), 99),
        "booking a model request, ms": median_ms(lambda: fleet.request(runs[0]), 49),
        "a comment, ms": median_ms(lambda: fleet.comment(runs[0]), 19),
        "replacing one, ms": median_ms(
            lambda: (fleet.end(runs.pop()), fleet.dispatch(sweep=False), fleet.take()), 9
        ),
    }


def all_at_once(fleet):
    """The real dispatcher, and a thread for each incarnation."""
    over, ended, gaps, started = threading.Event(), {}, [], set()

    def work(seed):
        chance = random.Random(seed)
        requests = chance.randint(1, REQUESTS_A_LIFE)
        while not over.is_set():
            if run := fleet.take():
                started.add(run.task_id)
                if run.task_id in ended:
                    gaps.append(time.monotonic() - ended.pop(run.task_id))
                for _ in range(requests):
                    if over.wait(SECONDS_A_REQUEST * chance.uniform(0.2, 1.8)):
                        return
                    fleet.request(run)
                ended[run.task_id], requests = time.monotonic(), REQUESTS_A_LIFE
                fleet.end(run)

    env = {"PATH": os.environ["PATH"], "HQ_HOME": str(fleet.settings.home)}
    env |= {"HQ_DATABASE_URL": fleet.db.url, "HQ_BACKUPS_KEPT": "0"}
    env |= {"HQ_REDIS_URL": fleet.settings.redis_url.get_secret_value()}
    with psutil.Popen([HQ, "dispatcher"], env=env, stdout=subprocess.DEVNULL) as dispatcher:
        with ThreadPoolExecutor(fleet.count) as threads:
            working = [threads.submit(work, seed) for seed in range(fleet.count)]
            try:
                fleet.keep_alive(60, until=lambda: len(started) == fleet.count)
                gaps.clear()
                dispatcher.cpu_percent()
                fleet.keep_alive(LIVE_SECONDS)
                load = dispatcher.cpu_percent()
            finally:
                over.set()
                dispatcher.terminate()
        for each in working:
            each.result()
    with fleet.db.read() as tx:
        lost = tx.scalar(select(func.count()).where(Run.state == Cause.FAILED))
    return {
        "at work": len(started),
        "replaced a second": len(gaps) / LIVE_SECONDS,
        "an end to its successor's start, median, ms": statistics.median(gaps) * 1000,
        "an end to its successor's start, 95th percentile, ms": (
            statistics.quantiles(gaps, n=20)[-1] * 1000
        ),
        "dispatcher, % of a core": load,
        "leases lost": lost,
    }


def measure() -> dict[str, float]:
    figures = {}
    for count, trial in ((200, all_at_once), (200, each_step), (2_000, each_step)):
        with fleet_of(count, real_clock=trial is all_at_once) as fleet:
            figures |= {f"{count:,} incarnations: {k}": v for k, v in trial(fleet).items()}
    return figures
