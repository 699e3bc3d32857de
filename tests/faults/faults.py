"""What can go wrong. Each fault calls `hit` once it has hit something in HQ's own process tree.

It returns False if it has nothing to hit, and is not lying in wait either.
"""

import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil
import redis
from sqlalchemy import func, select

from hq_admin.servers.valkey import Valkey
from hq_core.base.errors import Unavailable
from hq_core.model.delivery import Operation, Stage
from hq_core.model.jobs import Job, JobKind
from hq_core.model.team import Seen
from hq_core.records.jobs.leases import HELD, LEASE
from hq_core.rules.forges.polls import due_pulls
from hq_core.rules.team.tacts import undecided_items
from hq_core.views.board.index_job import LEFT_TO_A_SEARCH
from hq_core.views.board.search_index import is_behind
from tests.faults.small_disk import is_small, keep_full
from workers.sandbox.scratch import remove

FROZEN_SECONDS = LEASE.total_seconds() + 6
FULL_SECONDS = 6


@dataclass(frozen=True)
class Death:
    how: str
    work: str
    at: float


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return bool(processes)


def family(flow):
    return psutil.Process(flow.world.process.pid).children(recursive=True)


def at_work(flow):
    """The point at which each job under way was taken."""
    jobs = flow.ask(lambda tx: tx.scalars(select(Job.id).where(HELD).order_by(Job.id)).all())
    return [flow.points.claims[job][-1] for job in jobs or () if job in flow.points.claims]


def note_death(flow, how, point):
    death = Death(how, point.work, time.monotonic())
    if point.job:
        is_over = flow.ask(lambda tx: not leaves_work(tx, tx.get(Job, point.job)))
        (flow.idle_deaths if is_over else flow.deaths).append(death)


def leaves_work(tx, job):
    """If it leaves none, the next job of its name is other work, and may come at any time."""
    if job is None or job.ended_at:
        return False
    match job.kind:
        case JobKind.PROPOSAL:  # It goes back to the owner.
            return False
        case JobKind.ACTION | JobKind.MCP_CALL:  # Once begun, it is never repeated.
            return tx.get_one(Operation, job.subject_id).stage is not Stage.ACTING
        case JobKind.TACT:
            has_begun = tx.scalar(select(Seen.run_id).filter_by(run_id=job.subject_id).limit(1))
            return not has_begun or bool(undecided_items(tx, job.subject_id))
        case JobKind.POLL:
            return bool(due_pulls(tx, job.subject_id))
        case JobKind.INDEX:
            return is_behind(tx, LEFT_TO_A_SEARCH)
    return True


def kill_at(flow, point):
    kill(psutil.Process(point.pid))
    note_death(flow, "a worker is killed", point)


def kill_pool_at(flow, point):
    kill(flow.world.part("worker"))
    note_death(flow, "the pool is killed", point)


def freeze_at(flow, point):
    def thaw():
        with suppress(psutil.NoSuchProcess):
            worker.send_signal(signal.SIGCONT)

    (worker := psutil.Process(point.pid)).send_signal(signal.SIGSTOP)
    note_death(flow, "a worker is frozen", point)
    flow.later(FROZEN_SECONDS, thaw)


def on_a_worker(act, flow, dice, hit):
    states = {each.pid: each.status() for each in family(flow)}
    awake = [p for p in at_work(flow) if states.get(p.pid) not in (None, "stopped", "zombie")]
    if not (awake and flow.world.part("worker")):
        return False
    act(flow, dice.choice(awake))
    return hit()


def kill_part(name, flow, dice, hit):
    part = flow.world.part(name)
    return bool(part) and kill(part) and hit()


def kill_named(name, flow, dice, hit):
    """The oldest of that name, which for Postgres is the postmaster."""
    return kill(*[process for process in family(flow) if process.name() == name][:1]) and hit()


def kill_everything(flow, dice, hit):
    world = flow.world
    kill(psutil.Process(world.process.pid), *family(flow))
    world.process.wait()
    # As systemd would: a start that finds Telegram failing says so and ends.
    for _ in range(5):
        world.log.rename(world.log.with_name(f"up-{time.monotonic_ns()}.log"))
        with suppress(AssertionError):
            world.up()
            return hit()
    raise AssertionError("hq up does not start")


def wipe_redis(flow, dice, hit):
    with redis.Redis.from_url(Valkey.of(flow.world.home).url) as client:
        return client.flushall() and hit()


def wipe_disk(flow, dice, hit):
    if not (pool := flow.world.part("worker")):
        return False
    kill(pool, *pool.children(recursive=True))
    for folder in ("scratch", "surfaces"):
        remove(flow.world.home / folder)
    return hit()


def fill_disk(flow, dice, hit):
    """Meanwhile Postgres needs a new file for its log, which is what stops it altogether."""
    if not is_small(flow.world.folder):
        return False
    switch = select(func.pg_current_xact_id(), func.pg_switch_wal())
    for seconds in (2, 2.5, 3):  # it keeps a spare file or two
        flow.later(seconds, flow.ask, lambda tx: tx.execute(switch))
    keep_full(flow.world.folder, FULL_SECONDS)
    return hit()


def upset(service, how, flow, dice, hit):
    return getattr(flow, service).upsets.add(how, hit)


def crash(part, side, what, flow, dice, hit):
    """At one of the next few such points."""
    left = iter(range(dice.randrange(24 if (part, what) == ("worker", "commit") else 5), -1, -1))

    def fits(point):
        is_commit = point.is_at(f"{side} commit")
        is_it = point.part == part and point.is_at(side) and is_commit == (what == "commit")
        return is_it and not next(left, 0)

    return flow.points.set_trap(fits, lambda point: (kill_at(flow, point), hit()))


def crash_at(fits, flow, dice, hit):
    """Such points are rare, so a second trap of a kind is not set while the first waits."""
    if any(trap.fits is fits for trap in flow.points.traps):
        return True
    return flow.points.set_trap(fits, lambda point: (kill_at(flow, point), hit()))


def is_landed(point):
    return point.is_at(("after landing", "after PUT merge"))


def is_sent(point):
    return point.is_at(("after mail", "after MCP call"))


def in_job(kind, side):
    """Any point of such a job but its claim, which would always come first."""
    return lambda point: (
        point.who == kind and point.is_at(side) and not point.is_at(f"{side} commit in claim")
    )


def on_a_webhook(side):
    return lambda point: point.part == "dashboard" and point.is_at(side)


def lose_a_mails_answer(flow, dice, hit):
    flow.outside.loses_an_answer = hit
    return True


# By name: how many a deck holds, and what it does. Those that stop all work are
# rare, so that the others find work to hit.
FAULTS = {
    "kill the bot": (1, partial(kill_part, "bot")),
    "kill the dispatcher": (1, partial(kill_part, "dispatcher")),
    "kill all workers": (1, partial(on_a_worker, kill_pool_at)),
    "kill a worker": (8, partial(on_a_worker, kill_at)),
    "kill a sandbox": (4, partial(kill_named, "bwrap")),
    "kill Postgres": (1, partial(kill_named, "postgres")),
    "kill Redis": (3, partial(kill_named, "valkey-server")),
    "kill everything": (1, kill_everything),
    "wipe Redis": (6, wipe_redis),
    "wipe the workers' disk": (1, wipe_disk),
    "fill the disk": (1, fill_disk),
    "freeze a worker": (2, partial(on_a_worker, freeze_at)),
    "crash worker after landing": (2, partial(crash_at, is_landed)),
    "crash worker after sending": (1, partial(crash_at, is_sent)),
    "mail lose": (1, lose_a_mails_answer),
    **{
        f"crash {kind} {side} commit": (1, partial(crash_at, in_job(kind, side)))
        for kind in ("source", "action", "call", "proposal")
        for side in ("before", "after")
    },
    **{
        f"crash webhook {side} commit": (1, partial(crash_at, on_a_webhook(side)))
        for side in ("before", "after")
    },
    **{
        f"{service} {how}": (count, partial(upset, service, how))
        for service, count in (("chat", 5), ("model", 3), ("forge", 4))
        for how in ("fail", "hang", "lose")
    },
    **{
        f"crash {part} {side} {what}": (count, partial(crash, part, side, what))
        for part, what, count in (
            ("bot", "commit", 1), ("bot", "effect", 1), ("dispatcher", "commit", 1),
            ("worker", "commit", 5), ("worker", "effect", 3),
        )
        for side in ("before", "after")
    },
}  # fmt: skip


def strike(flow, name, dice=None):
    def hit():
        flow.struck[name] += 1
        flow.blows.append((time.monotonic(), name))
        return True

    with suppress(psutil.Error, redis.RedisError, Unavailable):
        return bool(FAULTS[name][1](flow, dice, hit))
    return False
