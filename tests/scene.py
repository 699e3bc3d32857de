"""Plays the dispatcher, the workers and the agents against the real rules and a stub clock."""

import itertools
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from hq_core.base.settings import Settings
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Database
from hq_core.model.actors import Actor, Who
from hq_core.model.chat import Message
from hq_core.model.delivery import Submission
from hq_core.model.jobs import Job
from hq_core.model.team import EventKind, Run
from hq_core.records.delivery.recipe import Outcome, Recipe
from hq_core.records.delivery.surfaces import add_surface
from hq_core.records.delivery.work import Change, Work
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.inbox.words import file_words
from hq_core.records.jobs import leases
from hq_core.records.jobs.hosts import register_host
from hq_core.records.tasks.records import find_task, history_of
from hq_core.records.team import runs
from hq_core.records.team.runs import LIVE, incarnation_of, live_run
from hq_core.rules.delivery import acceptance
from hq_core.rules.delivery.freeze import record_checks
from hq_core.rules.steering.phases import begin_work
from hq_core.rules.team import incarnations, specification
from hq_core.rules.team.specification import Specification
from hq_core.rules.team.tacts import assign_batch
from hq_core.wiring import dispatch
from hq_core.wiring.buttons import press

PRODUCER = Actor(Who.PRODUCER, "producer-0")
CHECK = "make test"
_commits = itertools.count(1)


def spec(**changes):
    parts = {
        "title": "Accept card payments",
        "role": "coder",
        "surface": "shop",
        "outcome": "Cards work, so people can buy.",
        "boundaries": "Only the payment settings.",
        "sources": "pay.conf",
        "deliverable": "A commit.",
        "done_when": "The check passes.",
    }
    return Specification(**parts | changes)


def some_work():
    tip = f"{next(_commits):040x}"
    return Work("0" * 40, tip, tip)


class Scene:
    def __init__(self, url, home):
        self.now = datetime(2030, 3, 4, 9, tzinfo=UTC)
        self.db = Database(url, clock=lambda: self.now)
        self.settings = Settings(home=home, database_url=url)
        self.slots = 4
        with self.db.write() as tx:
            add_surface(tx, "shop", "/srv/shop", "main", Recipe(checks=(CHECK,)))

    def close(self):
        self.db.engine.dispose()

    @contextmanager
    def on(self, name):
        with self.db.write() as tx:
            yield tx, find_task(tx, name)

    @contextmanager
    def as_run(self, run):
        with self.db.write() as tx:
            yield tx, live_run(tx, run.job_id)

    def dispatch(self):
        """One whole pass, with a worker present."""
        with self.db.write() as tx:
            register_host(tx, "here", self.slots)
            for step in dispatch.steps(sweep=True):
                step(tx, self.settings)

    def wait(self, *, workers_live=True, **length):
        """Time passes while HQ runs."""
        self.now += timedelta(**length)
        with self.db.write() as tx:
            dispatch.set_pulse(tx, self.now)
            for job in tx.scalars(select(Job).where(leases.HELD)).all() if workers_live else ():
                leases.renew(tx, job.id)
        self.dispatch()

    def claim(self, kind):
        """The oldest waiting job of this kind, now held by a worker."""
        self.dispatch()
        with self.db.write() as tx:
            job = tx.scalar(select(Job).where(leases.WAITING, Job.kind == kind).order_by(Job.id))
            return job and leases.claim(tx, job.id, "here")

    # The owner

    def say(self, text="card payments fail", about=None, goal_id=FIRST_GOAL):
        with self.db.write() as tx:
            return file_words(tx, goal_id, text, about and find_task(tx, about)).name

    def messages(self):
        with self.db.read() as tx:
            return tx.scalars(select(Message).order_by(Message.id)).all()

    def buttons(self):
        return {label: data for message in self.messages() for label, data in message.buttons}

    def tap(self, label):
        return self.press(self.buttons()[label])

    def press(self, data):
        with self.db.write() as tx:
            return press(tx, data)

    # The producer

    def tact(self):
        """The tact that is due and the names in its batch, or None and nothing."""
        if (job := self.claim("tact")) is None:
            return None, []
        with self.db.write() as tx:
            run = live_run(tx, job.id)
            return run, [task.name for task in assign_batch(tx, run)]

    def specify(self, name=None, **changes):
        name = name or self.say()
        with self.on(name) as (tx, task):
            specification.specify(tx, task, PRODUCER, spec(**changes))
        return name

    def accept(self, name):
        with self.on(name) as (tx, task):
            acceptance.accept(tx, task, PRODUCER, "It does the job.")

    # Roles and checks

    def start(self, name):
        self.dispatch()
        with self.on(name) as (tx, task):
            if run := incarnation_of(tx, task):
                leases.claim(tx, run.job_id, "here")
                begin_work(tx, run, task)
            return run

    def submit(self, run, paths=("pay.conf",), files=None):
        with self.as_run(run) as (tx, live):
            change = Change(list(paths), 1, 1, "+card = accepted")
            blobs = {name: store_blob(tx, content) for name, content in (files or {}).items()}
            incarnations.submit(tx, live, "Cards work.", some_work(), change, blobs)
            incarnations.close_incarnation(tx, live, "submitted")

    def check(self, exit_code=0, on_base=0):
        job = self.claim("check")
        outcomes = [
            [Outcome(command=CHECK, exit_code=code, output="", seconds=0)]
            for code in (exit_code, on_base)
        ]
        with self.db.write() as tx:
            record_checks(tx, tx.get_one(Submission, job.subject_id), *outcomes)
            leases.release(tx, job.id)

    def in_review(self, name=None, **codes):
        name = name or self.specify()
        self.submit(self.start(name))
        self.check(**codes)
        return name

    def accepted(self, name=None):
        self.accept(name := self.in_review(name))
        return name

    # Looking

    def task(self, name):
        with self.db.read() as tx:
            return find_task(tx, name)

    def history(self, name):
        with self.on(name) as (tx, task):
            return [event.what for event in history_of(tx, task)]

    def live_runs(self):
        with self.db.read() as tx:
            return tx.scalars(select(Run).where(LIVE).order_by(Run.id)).all()


def transcribe(tx, run_id, lines):
    runs.archive(tx, run_id, [runs.Event(EventKind(kind), text) for kind, text in lines])
