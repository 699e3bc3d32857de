"""Many tasks through one running `hq up`, each from the owner's message to its merge.

`SOAK_TASKS=100 python -m benchmarks soak` is a short trial.
"""

import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from sqlalchemy import func, select

from benchmarks._footprint import footprint
from hq_core.model.jobs import LIVE, Job
from hq_core.model.tasks import State, Task
from tests.standins.model import agreeable_producer, bash, hq
from tests.standins.telegram import Sent, Telegram
from tests.world import World

TASKS = 2000
SAMPLES = 10
IN_FLIGHT = 40
# Tasks take turns with these files, so the tree keeps its size and no two in flight conflict.
FILES = 2 * IN_FLIGHT
PLENTY = "100000"
STALL_SECONDS = 180
REST_SECONDS = 3
# A tact that ended at once would be handed one submission at a time.
THINKING_SECONDS = 5


class ForgetfulChat(Telegram):
    """It takes any edit without a look-up, so a message need not be kept once it is read."""

    def _change(self, fields):
        return Sent(int(fields["message_id"]), fields["text"], {}, "editMessageText", fields)


def producer(talk):
    if len(talk.items) < IN_FLIGHT // 4:
        time.sleep(THINKING_SECONDS)
    yield list(agreeable_producer(talk))


def coder(talk):
    path = f"{int(talk.task[1:]) % FILES}.txt"
    yield [
        bash(f"echo {talk.task} > {path} && git commit -qam 'Note the task'"),
        hq("submit", task=talk.task, summary="Noted."),
    ]


def count(world, *conditions, of):
    with world.db.read() as tx:
        return tx.scalar(select(func.count()).select_from(of).where(*conditions))


def merge_more(world, asked, goal):
    """The owner asks in bursts, so that tacts get batches, and taps each line as it comes."""
    done, moved_at = asked, time.monotonic()
    while done < goal:
        if asked - done <= IN_FLIGHT // 2:
            for _ in range(min(goal, done + IN_FLIGHT) - asked):
                world.chat.say(f"note request {(asked := asked + 1)}")
        while world.chat.sent:
            if "Merge" in (line := world.chat.sent.pop(0)).buttons:
                world.chat.tap(line, "Merge")
        time.sleep(0.25)
        if (now_done := count(world, Task.state == State.DONE, of=Task)) > done:
            done, moved_at = now_done, time.monotonic()
        assert time.monotonic() - moved_at < STALL_SECONDS, world.log.read_text()[-3000:]


def rest(world):
    """With no job alive, the stand-ins can forget, and so stay as quick as they began."""
    world.wait(lambda: not count(world, LIVE, of=Job))
    time.sleep(REST_SECONDS)
    chat = world.chat
    for kept in (world.model.conversations, chat.calls, chat.receipts, chat.toasts):
        kept.clear()


def measure():
    tasks, samples, done = int(os.environ.get("SOAK_TASKS", TASKS)), {}, 0
    with (
        tempfile.TemporaryDirectory(prefix="hq-bench-") as folder,
        redirect_stdout(None),
        World(Path(folder), chat=ForgetfulChat) as world,
    ):
        world.model.producer, world.model.role = producer, coder
        world.commit({"pay.conf": "card = accepted\n"} | {f"{n}.txt": "" for n in range(FILES)})
        world.open_shop()
        landed = f"{world.git('rev-parse', 'main')}..main"
        world.hq("budget", "month", PLENTY)
        world.hq("goal", "set", "main", "--daily-usd", PLENTY)
        for goal in sorted({max(1, tasks * (n + 1) // SAMPLES) for n in range(SAMPLES)}):
            began = time.monotonic()
            merge_more(world, done, goal)
            rate, done = (goal - done) / (time.monotonic() - began), goal
            assert world.git("rev-list", "--count", "--first-parent", landed) == str(done)
            rest(world)
            samples[done] = {"tasks a second": rate} | footprint(world)
            told = "; ".join(f"{name} {value:.4g}" for name, value in samples[done].items())
            print(f"after {done:,} tasks: {told}", file=sys.stderr, flush=True)
    counts = list(samples)
    return {
        f"after {done:,} tasks: {name}": samples[done][name]
        for name in samples[counts[0]]
        for done in (counts[0], counts[(len(counts) - 1) // 2], counts[-1])
    }
