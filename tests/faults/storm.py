"""Faults on the real processes under a steady flow of requests, and a check of what came of it.

python -m tests.faults.storm FAULTS SEED
"""

import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import redis
from genai_prices import Usage, calc_price
from sqlalchemy import func, select

from hq_core.errors import Unavailable
from hq_core.tasks.listing import task_rows
from hq_core.team.tables import Run
from tests.faults.faults import FAULTS
from tests.faults.standins import FaultyModel, FaultyTelegram
from tests.standins.model import bash, hq
from tests.world import World
from workers.sandbox.scratch import remove

DAILY_USD = 290
PAUSE_SECONDS = 0.4
STALL_SECONDS = 15
CALM_SECONDS = 180


class Storm:
    in_flight = 6

    def __init__(self, folder, seed, **environment):
        self.world = World(folder, chat=FaultyTelegram, model=FaultyModel)
        self.dice, self.crash_points = random.Random(seed), folder / "crash points"
        self.crash_points.mkdir()
        self.world.env |= {
            "PYTHONPATH": str(Path(__file__).with_name("injected")),
            "CRASH_POINTS": str(self.crash_points),
            **environment,
        }
        self.world.model.role = self.coder
        self.said, self.saved, self.struck = [], set(), Counter()
        self._over, self._writing = threading.Event(), True
        self._owner = threading.Thread(target=self._be_the_owner)

    def __enter__(self):
        self.world.open_shop("--check", "test -e pay.conf")
        self.world.hq("goal", "set", "main", "--daily-usd", str(DAILY_USD))
        self._owner.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._owner.join()
        self.world.__exit__()

    def coder(self, talk):
        name = f"{talk.task}-{id(talk):x}.txt"
        yield bash(f"echo {talk.task} > {name} && echo written")
        # A reply that is lost takes its step with it, so only what was heard back counts.
        answer = yield hq("comment", task=talk.task, text=f"Wrote {name}.")
        if "Saved." in answer and "written" in talk.heard:
            self.saved.add(name)
        yield from self.after_comment(talk)
        yield bash(f"touch {talk.task}.txt")
        yield hq("submit", task=talk.task, summary="Done.")

    def after_comment(self, talk):
        yield from ()

    def strike(self, name):
        with suppress(psutil.Error, redis.RedisError, Unavailable):
            if FAULTS[name][1](self):
                self.struck[name] += 1
                return True
        return False

    def rage(self, faults):
        weights = [weight for weight, _ in FAULTS.values()]
        while self.struck.total() < faults:
            (name,) = self.dice.choices(list(FAULTS), weights)
            if self.strike(name):
                self._await_work()
                time.sleep(self.dice.uniform(0, PAUSE_SECONDS))

    def _await_work(self):
        """A fault is worth most when it hits work, and not a part that is still starting."""

        def requests():
            return sum(len(talk.requests) for talk in self.world.model.conversations)

        before = requests()
        with suppress(AssertionError):
            self.world.wait(lambda: requests() > before, STALL_SECONDS)

    def violations(self):
        """Lets things settle, then compares HQ's record with what the stand-ins and git saw."""
        world, self._writing = self.world, False
        with suppress(AssertionError):
            world.wait(lambda: time.sleep(0.5) or not self._unfinished(), CALM_SECONDS)
        for point in list(self.crash_points.iterdir()):
            self.struck[f"crash {point.name}"] -= any(point.iterdir())
            remove(point)
        with suppress(AssertionError):
            world.wait(lambda: not self._clones() and self._rows() is not None, 30)
        rows, found = self._rows(), [f"a clone is left: {clone}" for clone in self._clones()]
        found += [
            f"{row['id']} is stuck in {row['state']}" for row in rows if row["state"] != "done"
        ]
        if [text for row in rows for text in row["words"]] != self.said:
            found.append("words were lost or doubled")
        landed = Counter(
            re.findall(r"\((T\d+)\)", world.git("log", "--first-parent", "--format=%s"))
        )
        asked = [row["id"] for row in rows if row["words"]]
        found += [f"{name} landed {landed[name]} times" for name in asked if landed[name] != 1]
        files = set(world.git("ls-tree", "--name-only", "main").split())
        found += [f"commented work was lost: {name}" for name in self.saved - files]
        with world.db.read() as tx:
            booked = tx.scalar(select(func.sum(Run.usd)))
        if not self._billed() <= booked <= DAILY_USD:
            found.append(f"${booked} was booked, and ${self._billed()} billed")
        world.process.terminate()
        world.process.wait(40)
        with suppress(AssertionError):
            world.wait(lambda: not world.processes(), 10)
        return found + [f"a process is left: {process}" for process in world.processes()]

    def _billed(self):
        return sum(
            calc_price(Usage(input_tokens=size // 4, output_tokens=40), body["model"]).total_price
            for talk in self.world.model.conversations
            for size, body in zip(talk.sizes, talk.requests, strict=True)
        )

    def _clones(self):
        return list(self.world.home.glob("scratch/*/clone-*"))

    def _rows(self):
        with suppress(Unavailable), self.world.db.read() as tx:
            return task_rows(tx)

    def _unfinished(self):
        rows = self._rows() or []
        done = sum(len(row["words"]) for row in rows if row["state"] == "done")
        notices = sum(not row["words"] and row["state"] != "done" for row in rows)
        return len(self.said) - done + notices

    def _be_the_owner(self):
        chat, tapped = self.world.chat, {}
        while not self._over.wait(0.3):
            if self._writing and self._unfinished() < self.in_flight:
                self.said.append(f"request {len(self.said)}")
                chat.say(self.said[-1])
            for sent in list(chat.sent):
                for label in {"Merge", "Retry"} & set(sent.buttons):
                    if time.monotonic() > tapped.get(sent.id, 0) + 10:
                        tapped[sent.id] = time.monotonic()
                        with suppress(KeyError):
                            chat.tap(sent, label)


def main(faults, seed):
    with tempfile.TemporaryDirectory(prefix="hq-") as folder, Storm(Path(folder), seed) as storm:
        storm.rage(faults)
        found = storm.violations()
    print(*(f"{count:5} {name}" for name, count in storm.struck.most_common()), *found, sep="\n")
    print(f"{storm.struck.total()} faults, {len(storm.said)} requests, {len(found)} violations")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
