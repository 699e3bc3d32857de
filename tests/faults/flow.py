"""The real `hq up` under a steady flow of requests, on a local surface and on a forge's."""

import itertools
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, redirect_stdout, suppress
from pathlib import Path

from hq_core.base.errors import Unavailable
from tests.faults.owner import Owner
from tests.faults.points import Points
from tests.faults.standins import FaultyGitHub, FaultyModel, FaultyTelegram
from tests.forges.on_github import OnGitHub
from tests.standins.model import bash, hq, specify
from tests.world import World

CHECK = ("--check", "test -e pay.conf")


class Flow:
    def __init__(self, folder, disk=None, *, surfaces=("shop", "site"), without=""):
        """HQ lives on `disk`, and the forge elsewhere. `without` names guards to switch off."""
        self._stack = stack = ExitStack()
        self._is_in_a_test = disk is None
        sockets = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.points = stack.enter_context(closing(Points(sockets / "points")))
        self.world = World(disk or folder, chat=FaultyTelegram, model=FaultyModel)
        stack.callback(self._close_world)
        self.world.env |= {
            "PYTHONPATH": str(Path(__file__).with_name("injected")),
            "CRASH_POINTS": str(sockets / "points"),
            "WITHOUT_GUARD": without,
        }
        self.chat, self.model, self.forge = self.world.chat, self.world.model, None
        if "site" in surfaces:
            self.forge = stack.enter_context(closing(FaultyGitHub(folder)))
            self.forge.people = OnGitHub(self.forge, "site", "main")
        self.model.producer, self.model.role = self.producer, self.coder
        self.owner, self.began = Owner(self), time.monotonic()
        self.surface_of, self._surfaces = {}, itertools.cycle(surfaces)
        self.commented = set()  # the files of which HQ said that they are saved
        self.struck, self.deaths, self.timers, self.repeats = Counter(), [], [], []

    def __enter__(self):
        with self._stack as stack:
            world = self.world
            world.open_shop(*CHECK)
            if people := self.forge and self.forge.people:
                address = people.url.replace("://", f"://owner:{people.token}@")
                world.git("push", "-q", address, "main")
                world.hq("surface", "add", "site", address, *CHECK)
            stack.enter_context(self.owner)
            self._stack, self.began = stack.pop_all(), time.monotonic()
        return self

    def __exit__(self, *_):
        self.await_timers()
        self._stack.close()

    def _close_world(self):
        # The end of the log, which it prints, would bury the verdict.
        with redirect_stdout(sys.stdout if self._is_in_a_test else None):
            self.world.__exit__()

    def producer(self, talk):
        def decide(task, state):
            if state == "review":
                return hq("accept", task=task, reason="It does the job.")
            if f'<task id="{task}" state="inbox" from="owner"' not in talk.opening:
                return hq("answer", task=task, text="Noted.")
            if task not in self.surface_of:
                self.surface_of[task] = next(self._surfaces)
            return specify(task, surface=self.surface_of[task])

        yield [decide(*item) for item in talk.items]

    def coder(self, talk):
        task, name = talk.task, f"{talk.task}-{id(talk):x}.txt"
        yield bash(f"echo {task} > {name} && echo written")
        # A reply that is lost takes its step with it, so only what was heard back counts.
        answer = yield hq("comment", task=task, text=f"Wrote {name}.")
        if "Saved." in answer and "written" in talk.heard:
            self.commented.add(name)
        yield from self.after_comment(talk)
        yield [bash(f"touch {task}.txt"), hq("submit", task=task, summary="Done.")]

    def after_comment(self, talk):
        yield from ()

    def ask(self, question):
        """What the database says, or None while it is down."""
        with suppress(Unavailable), self.world.db.read() as tx:
            return question(tx)

    def until(self, probe, seconds):
        """Whether it came about in time. Unlike `World.wait`, it looks seldom."""
        deadline = time.monotonic() + seconds
        while not (found := probe()) and time.monotonic() < deadline:
            time.sleep(0.1)
        return found

    def later(self, seconds, act, *arguments):
        self.timers.append(timer := threading.Timer(seconds, act, arguments))
        timer.start()
        return timer

    def await_timers(self):
        for timer in self.timers:
            timer.join()

    def log(self):
        return "".join(
            log.read_text(errors="replace") for log in sorted(self.world.folder.glob("up*.log"))
        )
