"""What can go wrong. Each returns whether it found something to hit, in HQ's own process tree."""

import signal
import threading
from contextlib import suppress
from functools import partial

import psutil
import redis

from hq_admin.servers.valkey import Valkey
from hq_core.jobs.leases import LEASE
from workers.sandbox.scratch import remove


def family(world):
    return psutil.Process(world.process.pid).children(recursive=True)


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return bool(processes)


def busy_workers(world):
    pool = world.part("worker")
    return [worker for worker in pool.children() if worker.children()] if pool else []


def kill_part(name, storm):
    part = storm.world.part(name)
    return bool(part) and kill(part)


def kill_named(name, storm):
    """The oldest of that name, which for Postgres is the postmaster."""
    return kill(*[process for process in family(storm.world) if process.name() == name][:1])


def kill_worker(storm):
    return kill(*busy_workers(storm.world)[:1])


def kill_everything(storm):
    world = storm.world
    kill(psutil.Process(world.process.pid), *family(world))
    world.process.wait()
    # As systemd would: a start that finds Telegram failing says so and ends.
    for _ in range(5):
        with suppress(AssertionError):
            return not world.up()
    raise AssertionError("hq up does not start")


def wipe_redis(storm):
    with redis.Redis.from_url(Valkey.of(storm.world.home).url) as client:
        return client.flushall()


def wipe_disk(storm):
    if not (pool := storm.world.part("worker")):
        return False
    kill(pool, *pool.children(recursive=True))
    for folder in ("scratch", "surfaces"):
        remove(storm.world.home / folder)
    return True


def freeze_worker(storm):
    def thaw(worker):
        with suppress(psutil.NoSuchProcess):
            worker.send_signal(signal.SIGCONT)

    for worker in busy_workers(storm.world)[:1]:
        worker.send_signal(signal.SIGSTOP)
        threading.Timer(LEASE.total_seconds() + 4, thaw, [worker]).start()
        return True
    return False


def upset(service, how, storm):
    faults = getattr(storm.world, service).faults
    return not faults and not faults.append(how)


def crash_at(point, storm):
    folder = storm.crash_points / point
    folder.mkdir(exist_ok=True)
    if any(folder.iterdir()):
        return False
    for token in range(storm.dice.randint(1, 12) if "commit" in point else 1):
        (folder / f"{token:02}").touch()
    return True


POINTS = [
    *(f"{p} {s} commit" for p in ("bot", "dispatcher", "worker") for s in ("before", "after")),
    *(f"worker {side} landing" for side in ("before", "after")),
]
# By name: how often it is drawn, and what it does. Those that stop all work are rare, so that
# the others find work to hit.
FAULTS = {
    "kill the bot": (1, partial(kill_part, "bot")),
    "kill the dispatcher": (2, partial(kill_part, "dispatcher")),
    "kill all workers": (1, partial(kill_part, "worker")),
    "kill a worker": (8, kill_worker),
    "kill an agent": (8, partial(kill_named, "claude")),
    "kill Postgres": (1, partial(kill_named, "postgres")),
    "kill Redis": (2, partial(kill_named, "valkey-server")),
    "kill everything": (0.3, kill_everything),
    "wipe Redis": (6, wipe_redis),
    "wipe the workers' disk": (1, wipe_disk),
    "freeze a worker": (2, freeze_worker),
    **{
        f"{service} {how}": (3, partial(upset, service, how))
        for service in ("chat", "model")
        for how in ("fail", "hang", "lose")
    },
    **{f"crash {p}": (4 if "worker" in p else 1, partial(crash_at, p)) for p in POINTS},
}
