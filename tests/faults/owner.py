"""An owner who keeps some requests in flight, taps twice, and gives money only when it is out."""

import secrets
import threading
import time
from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal

from sqlalchemy import func, select

from hq_core.model.budgets import Shortage
from hq_core.model.delivery import Operation, Stage
from hq_core.model.inbox import Words
from hq_core.model.tasks import State, Task
from tests.faults.outside import MARK
from tests.mail.servers import PASSWORD

STEP_USD = Decimal(8)
NO_FOR_YES = {"Send it": "Do not send it", "Run it": "Do not run it", "Install": "No"}
PATIENCE_SECONDS = 5


class Owner:
    def __init__(self, flow):
        self.in_flight, self.most_requests = 4, None
        self.said, self.taps = [], Counter()
        self.budgets = []  # when each daily budget was given, and its dollars
        self.step_usd = STEP_USD
        self.secrets = {}  # a name -> the message with its value
        # By mark: whether the answer was yes, and the buttons that took it.
        self.answers, self.buttons, self.too_early = {}, defaultdict(dict), []
        self._flow, self._tapped, self._over = flow, set(), threading.Event()
        self._thread = threading.Thread(target=self._live)

    def __enter__(self):
        self._flow.world.hq("budget", "month", "100000")
        self._raise_budget()
        self._type_secret("MAIL", PASSWORD)
        self._thread.start()

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def stop_writing(self):
        self.most_requests = 0

    def done(self):
        closed = select(func.count()).select_from(Words).join(Task, Task.id == Words.task_id)
        return self._flow.ask(lambda tx: tx.scalar(closed.where(Task.state == State.DONE)))

    def _live(self):
        while not self._over.wait(0.3):
            self._write()
            self._tap()
            self._answer_offers()
            if self._flow.ask(lambda tx: tx.scalar(select(Shortage))):
                self._raise_budget()

    def _write(self):
        if self.most_requests is not None and len(self.said) >= self.most_requests:
            return
        if (done := self.done()) is not None and len(self.said) - done < self.in_flight:
            number = len(self.said)
            errand = (f", with call-{number}", f", with skill-{number}", "")[number % 3]
            self.said.append(f"request {number}{errand}")
            self._flow.chat.say(self.said[-1])
            if errand:
                self._flow.outside.happen(f"mail-{number}")
            else:
                self._type_secret(f"KEY_{number}", secrets.token_hex(12))

    def _type_secret(self, name, value):
        self._flow.chat.say(f"/secret {name}")
        self.secrets[name] = self._flow.chat.say(value)

    def _answer_offers(self):
        """Every fourth gets a no. A button that stays is tapped again, as its target was busy."""
        for sent in list(self._flow.chat.sent):
            buttons, found = sent.buttons, MARK.search(sent.text)
            if not (found and (yes := next(iter(NO_FOR_YES.keys() & buttons), None))):
                continue
            if (mark := found[0]) not in self.answers:
                if (effects := self._flow.ask(self._flow.outside.effects)) is None:
                    return
                self.too_early += [mark] * effects[mark]
                self.answers[mark] = int(mark.partition("-")[2]) % 4 != 3
            label = yes if self.answers[mark] else NO_FOR_YES[yes]
            tapped = self.buttons[mark]
            if time.monotonic() > tapped.get(buttons[label], 0) + PATIENCE_SECONDS:
                tapped[buttons[label]] = time.monotonic()
                self._tap_twice(sent, label)

    def _tap_twice(self, sent, label):
        with suppress(KeyError):  # the bot has just changed its buttons
            self._flow.chat.tap(sent, label)
            self._flow.chat.tap(sent, label)

    def _tap(self):
        """A button is tapped again only after a merge was held up, so a lost tap shows."""
        failed = select(func.count()).where(Operation.stage == Stage.FAILED)
        if (held_up := self._flow.ask(lambda tx: tx.scalar(failed))) is None:
            return
        self.taps["held up"] = held_up
        for sent in list(self._flow.chat.sent):
            for label, data in sent.buttons.items():
                if label in ("Merge", "Retry") and (sent.id, data, held_up) not in self._tapped:
                    self._tapped.add((sent.id, data, held_up))
                    self.taps[label] += 1
                    self._tap_twice(sent, label)

    def _raise_budget(self):
        usd = self.step_usd + (self.budgets[-1][1] if self.budgets else 0)
        self.budgets.append((time.monotonic(), usd))
        options = ("--daily-usd", str(usd), "--task-usd", "1000")
        while self._flow.world.run("goal", "set", "main", *options).returncode:
            if self._over.wait(1):
                return
        self._flow.until(lambda: not self._flow.ask(lambda tx: tx.scalar(select(Shortage))), 5)
