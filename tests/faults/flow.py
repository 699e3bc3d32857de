"""The real `hq up` under a steady flow of requests, on a local surface and on a forge's."""

import itertools
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, redirect_stdout, suppress
from pathlib import Path

from hq_core.base.errors import Unavailable
from tests.faults.outside import MARK, Outside
from tests.faults.owner import Owner
from tests.faults.points import Points
from tests.faults.standins import FaultyGitHub, FaultyModel, FaultyTelegram
from tests.forges.on_github import OnGitHub
from tests.standins.model import bash, hq, specify
from tests.world import World

CHECK = ("--check", "test -e pay.conf")


class Flow:
    def __init__(self, folder, disk=None, *, surfaces=("shop", "site"), without=""):
        """HQ lives on `disk`, and the others elsewhere. `without` names guards to switch off."""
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
        self.outside = stack.enter_context(closing(Outside(self, folder)))
        self.model.producer, self.model.role = self.producer, self.coder
        self.owner, self.began = Owner(self), time.monotonic()
        self.surface_of, self._surfaces = {}, itertools.cycle(surfaces)
        self.commented = set()  # the files of which HQ said that they are saved
        self.offered = set()  # the marks of which HQ said that the owner has a button
        self.idle_deaths = []  # of workers whose job left nothing to take up
        self.blows = []  # when each fault hit, and its name
        self.struck, self.deaths, self.timers, self.repeats = Counter(), [], [], []

    def __enter__(self):
        with self._stack as stack:
            world = self.world
            world.open_shop(*CHECK)
            if people := self.forge and self.forge.people:
                address = people.url.replace("://", f"://owner:{people.token}@")
                world.git("push", "-q", address, "main")
                world.hq("surface", "add", "site", address, *CHECK)
            self.outside.connect()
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
        calls, mails = [], {}
        for task, state in talk.items:
            item = talk.opening.partition(f'<task id="{task}"')[2].partition("</task>")[0]
            mark = (MARK.findall(item) or [""])[0]
            if state == "review":
                calls.append(hq("accept", task=task, reason="It does the job."))
            elif item.startswith(' state="inbox" from="owner"'):
                if task not in self.surface_of:
                    self.surface_of[task] = next(self._surfaces)
                if mark.startswith("skill"):
                    skill = {"name": mark, "description": "For refunds.", "text": "Be kind."}
                    calls.append(hq("propose", kind="new_skill", fields=skill))
                calls.append(specify(task, surface=self.surface_of[task]))
            elif mark.startswith("mail"):
                mails[task] = mark
            else:
                calls.append(hq("answer", task=task, text="Noted."))
        if calls:
            heard = yield calls
            self.offered.update(re.findall(r"with a button: .*?(skill-\d+)", heard))
        for task, mark in mails.items():
            yield from self._reply(task, mark)

    def _reply(self, task, mark):
        """Whatever came of a mail, it asks for it again, unless the owner has said no."""
        if self.owner.answers.get(mark, True):
            mail = {"to": f"{mark}@example.org", "subject": mark, "text": "Thank you."}
            heard = yield hq(
                "offer_action", task=task, action="mail", arguments=mail, checked="Yes."
            )
            if "waits for the owner's tap" in heard:
                self.offered.add(mark)
                return
        yield hq("answer", task=task, text="Noted.")

    def coder(self, talk):
        task, name = talk.task, f"{talk.task}-{id(talk):x}.txt"
        # A successor makes the same call again.
        if mark := re.search(r"call-\d+", talk.opening):
            call = hq("mcp_call", tool="crm.create", arguments={"title": mark[0]})
            while "OP-" not in (yield call):
                pass
            self.offered.add(mark[0])
        yield bash(f"echo {task} > {name} && echo written")
        # A reply that is lost takes its step with it, so only what was heard back counts.
        answer = yield hq("comment", task=task, text=f"Wrote {name}.")
        if "Saved." in answer and "written" in talk.heard:
            self.commented.add(name)
        yield from self.after_comment(talk)
        while "touched" not in (yield bash(f"touch {task}.txt && echo touched")):
            pass
        yield hq("submit", task=task, summary="Done.")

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
