"""The scene, with actions that really run."""

from sqlalchemy import select

from hq_core.model.actions import Kind
from hq_core.model.delivery import Operation
from hq_core.model.jobs import Job
from hq_core.model.tasks import Task
from hq_core.records.actions.catalogue import add_command, find_command
from hq_core.records.actions.definition import Definition
from hq_core.records.jobs import leases
from hq_core.rules.actions.request import new_request
from hq_core.rules.actions.verification import ask_when_done, request_on, verify
from tests.scene import PRODUCER
from workers.jobs.runners import RUNNERS
from workers.processes.job_runner import JobRunner


class Desk:
    def __init__(self, scene, folder):
        self.scene, self.trace = scene, folder / "trace"
        self.trace.touch()

    def define(self, name="ship", script='echo "$1" >> "$0"', kind=Kind.ACTION, **given):
        """By default it writes its argument into the trace."""
        usual = {"words": ("sh", "-c", script, str(self.trace), "{to}"), "arguments": {"to": ""}}
        with self.scene.db.write() as tx:
            add_command(tx, kind, name, Definition(**usual | given))

    def request(self, tx, name, arguments):
        return new_request(
            find_command(tx, Kind.ACTION, name), arguments, "The shop.", "None.", "coder-1"
        )

    def offer(self, name="ship", item=None, again=False, **arguments):
        """The owner asks, and the producer verifies."""
        with self.scene.on(item or self.scene.say("ship it")) as (tx, task):
            request = self.request(tx, name, arguments)
            return verify(tx, task, PRODUCER, request, "It is wanted.", again=again)

    def deliver(self, files, name, /, **arguments):
        """A writer asks for the action and submits. Gives the work, still in review."""
        work = self.scene.specify(role="writer", surface=None)
        run = self.scene.start(work)
        with self.scene.on(work) as (tx, task):
            ask_when_done(tx, task, run.actor, self.request(tx, name, arguments))
        self.scene.submit(run, paths=list(files), files=files)
        return work

    def item(self):
        self.scene.dispatch()
        with self.scene.db.read() as tx:
            return tx.scalar(select(Task).order_by(Task.id.desc())).name

    def verify(self, item):
        with self.scene.on(item) as (tx, task):
            return verify(tx, task, PRODUCER, request_on(tx, task), "I read it.")

    def jobs(self):
        self.scene.dispatch()
        with self.scene.db.read() as tx:
            return tx.scalars(select(Job.id).where(leases.WAITING, Job.kind == "action")).all()

    def work(self):
        for job in self.jobs():
            JobRunner(self.scene.db, self.scene.settings, RUNNERS).perform(job)

    def effects(self):
        return self.trace.read_text().splitlines()

    def stages(self):
        with self.scene.db.read() as tx:
            found = select(Operation.stage).filter_by(kind="action").order_by(Operation.id)
            return tx.scalars(found).all()

    def chat(self):
        return "\n".join(message.text for message in self.scene.messages())
