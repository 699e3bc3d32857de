"""The real `hq up`, with a model that answers at once."""

import statistics
import subprocess
import sys
import time
from contextlib import redirect_stdout

import psutil

from benchmarks.rig import fill, fresh_database, median_ms
from tests.standins.model import FIX, agreeable_producer, bash, hq
from tests.world import World
from workers.processes import worker

REQUESTS = 7
IDLE_SECONDS = 30
COLD = ("message to first model request, s", "message to merge line, s")


def coder(talk):
    yield bash(f"touch {talk.task}.txt; {FIX}")
    yield hq("submit", task=talk.task, summary="Done.")


def straying(talk):
    while True:
        yield bash("sleep 600")


def one_request(world):
    talks, sent = len(world.model.conversations), len(world.chat.sent)
    began = time.monotonic()
    message = world.chat.say("card payments fail")
    line = world.wait(lambda: next((s for s in world.chat.sent[sent:] if "Merge" in s.buttons), 0))
    name, before = world.model.conversations[talks].task, world.git("rev-parse", "main")
    time.sleep(0.5)
    tapped = time.monotonic()
    world.chat.tap(line, "Merge")
    world.await_state("done", name)
    merged = time.monotonic()
    assert world.git("rev-parse", "main") != before
    time.sleep(1.5)
    made = world.model.conversations[talks:]
    return {
        "update to receipt, ms": (world.chat.receipts[message["message_id"]] - began) * 1000,
        "message to first model request, s": made[0].times[0] - began,
        "message to merge line, s": line.at - began,
        "tap to merged, s": merged - tapped,
        "a tact's first request, KB": made[0].sizes[0] / 1000,
        "all requests for one task, KB": sum(sum(talk.sizes) for talk in made) / 1000,
    }


def red(world):
    """From the model's `steer` call to the role's next request, in a long command."""

    def producer(talk):
        (item, _), *_ = talk.items
        yield hq("steer", task=working.task, level="red", fact=f"Fact {item}.", instruction="Stop.")
        yield hq("answer", task=item, text="Passed on.")

    world.model.role, count = straying, len(world.model.incarnations)
    world.chat.say("deploy it")
    (working,) = world.wait(lambda: world.model.incarnations[count:])
    world.model.producer, gaps = producer, []
    for _ in range(3):
        time.sleep(2)
        heard = len(working.times)
        world.chat.say("not there")
        (at,) = world.wait(lambda heard=heard: working.times[heard:])
        gaps.append(at - world.model.tacts[-1].times[0])
    world.hq("cancel", working.task)
    world.model.producer, world.model.role = agreeable_producer, coder
    return statistics.median(gaps)


def tree(world):
    top = psutil.Process(world.process.pid)
    postgres = [each for each in psutil.Process().children(True) if each.name() == "postgres"]
    return [top, *top.children(recursive=True), *postgres]


def memory(world):
    return sum(process.memory_full_info().pss for process in tree(world)) / 2**20


def idle(world):
    """From when the workers that have worked are gone."""

    def busy():
        return sum(sum(process.cpu_times()[:4]) for process in tree(world))

    world.db.engine.dispose()  # the benchmark's own connections are not HQ's
    time.sleep(3)
    talks, after_work = len(world.model.conversations), memory(world)
    time.sleep(worker.IDLE_SECONDS + 5)
    before = busy()
    time.sleep(IDLE_SECONDS)
    return {
        "just after work, MB (PSS)": after_work,
        "idle, % of a core": 100 * (busy() - before) / IDLE_SECONDS,
        "idle, MB (PSS)": memory(world),
        "idle, model calls": len(world.model.conversations) - talks,
    }


def memory_at_work(world):
    """With two roles, each in the middle of a command."""
    world.model.role, count = straying, len(world.model.incarnations)
    for number in (1, 2):
        world.chat.say("deploy it")
        world.wait(lambda number=number: len(world.model.incarnations) == count + number)
    world.db.engine.dispose()
    time.sleep(2)
    held = memory(world)
    for working in world.model.incarnations[count:]:
        world.hq("cancel", working.task)
    return held


def commands(world):
    bare = [sys.executable, "-c", "import sqlalchemy.orm, psycopg, pydantic.main"]
    return {
        "hq --help, ms": median_ms(lambda: world.hq("--help"), 7),
        "hq show T1, ms": median_ms(lambda: world.hq("show", "T1"), 7),
        "importing SQLAlchemy, psycopg and pydantic, ms": median_ms(
            lambda: subprocess.run(bare, check=True), 7
        ),
        "hq tasks --json, ms": median_ms(lambda: world.hq("tasks", "--json"), 3),
    }


def measure():
    figures = {}
    for size in (100, 100_000):
        with fresh_database() as (url, folder), redirect_stdout(None), World(folder, url) as world:
            fill(world.db, size, "history")
            world.model.role = coder
            world.open_shop()
            world.process.terminate()
            world.process.wait()
            began = time.monotonic()
            world.up()
            found = {"warm start, s": time.monotonic() - began}
            first, *rows = [one_request(world) for _ in range(REQUESTS)]
            found |= {name: statistics.median(row[name] for row in rows) for name in first}
            found |= {f"first after a start: {name}": first[name] for name in COLD}
            if size == 100:
                found["RED to the model, s"] = red(world)
                found |= idle(world)
                rested = one_request(world)
                found |= {f"first after a rest: {name}": rested[name] for name in COLD}
            found |= commands(world)
            if size == 100:
                found["two roles at work, MB (PSS)"] = memory_at_work(world)
        figures |= {f"{size:,} tasks: {name}": value for name, value in found.items()}
    return figures
