"""The scene with a real repository behind it, whose merges, checks and polls really run."""

import tempfile
from pathlib import Path

from sqlalchemy import select

from hq_core.base.errors import Superseded, Unavailable
from hq_core.model.delivery import Operation
from hq_core.model.forges import Hosting, Kind, PullRequest
from hq_core.model.jobs import Job
from hq_core.model.tasks import Origin, Task
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.snapshots import starting_point, surface_of
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.delivery.surfaces import find_surface, recipe_of
from hq_core.records.delivery.work import Work
from hq_core.records.jobs import leases
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.rules.forges.forge_link import set_branch, set_hosting
from hq_core.rules.inbox.answers import answer
from hq_core.rules.team import incarnations
from hq_core.rules.team.specification import specify
from hq_core.wiring.jobs import abandon
from tests.git.shop import COMMIT, FIX, sh
from tests.host.processes import until
from tests.scene import PRODUCER, spec
from workers.base.forge_tokens import save_token
from workers.base.git_address import Address
from workers.base.git_command import Git
from workers.base.job_context import JobContext
from workers.git.bench import Bench
from workers.git.checkout import lay_out
from workers.git.repository import bundled, init_repository
from workers.jobs.runners import RUNNERS
from workers.workspace.mirrors import fetch_base

KINDS = ("check", "proof", "merge", "undo", "publish", "poll", "action", "source")


def add(name):
    return f"mkdir -p \"$(dirname '{name}')\"; echo '{name}' > '{name}'; {COMMIT}"


class Rig:
    def __init__(self, scene, location, *checks):
        self.scene, self.db, self.settings = scene, scene.db, scene.settings
        self.change_surface(location=str(location), recipe=Recipe(checks=checks).model_dump())

    def __getattr__(self, name):
        return getattr(self.scene, name)

    def change_surface(self, **values):
        with self.db.write() as tx:
            self.surface = find_surface(tx, "shop")
            for name, value in values.items():
                setattr(self.surface, name, value)

    def run(self, **pause):
        """Lets time pass, then does every job that is due."""
        self.scene.wait(**pause)
        while job := self._claim():
            scratch = Path(tempfile.mkdtemp(dir=self.settings.home))
            try:
                RUNNERS[job.kind].run(JobContext(self.db, self.settings, job, scratch))
            except Superseded:
                pass
            except Unavailable as failure:
                print("outage:", failure)
                with self.db.write() as tx:
                    abandon(tx, job, Ending(Cause.OUTAGE, str(failure)))
            self.scene.dispatch()

    def work_on(self, name, script, afresh=False):
        """What a role would do, in a clone on the host. `afresh` starts from the present base."""
        run = self.scene.start(name)
        with self.scene.on(name) as (tx, task):
            surface = surface_of(tx, task)
            so_far = None if afresh else starting_point(tx, task)[0]
        mirror, base = fetch_base(self.db, self.settings, surface)
        folder = Path(tempfile.mkdtemp(dir=self.settings.home))
        init_repository(folder / ".git", mirror.folder, bare=False)
        base = so_far.base if so_far else base
        lay_out(Git(folder), mirror, "task", so_far or Work.none_on(base))
        tip = sh(folder, f"BASE={base}; {script}; git rev-parse HEAD").split()[-1]
        work = bundled(Git(folder / ".git"), base, tip)
        with Bench.open(folder / "bench", mirror, work) as bench:
            change = bench.change(recipe_of(self.surface))
        with self.scene.as_run(run) as (tx, live):
            incarnations.submit(tx, live, "Done.", work, change, {})
            incarnations.close_incarnation(tx, live, "submitted")
        return tip

    def deliver(self, script=FIX, name=None, afresh=False, **specification):
        """A task, taken as far as acceptance."""
        name = name or self.scene.specify(**specification)
        self.tip = self.work_on(name, script, afresh)
        self.run()
        self.scene.accept(name)
        self.run()
        with self.scene.on(name) as (tx, task):
            self.tip = submission_of(tx, task).snapshot.tip  # on a forge it was squashed
        return name

    def tap(self, label):
        reply = self.scene.tap(label)
        self.run()
        return reply

    def undo(self):
        self.tap("Undo"), self.tap("Yes, undo it")

    def state(self, name="T1"):
        return self.scene.task(name).state

    def texts(self):
        return [message.text for message in self.scene.messages()]

    def told(self, words):
        return sum(words in text for text in self.texts())

    def items(self):
        return self._all(Task, Task.origin == Origin.FORGE)

    def pulls(self):
        return self._all(PullRequest)

    def operations(self, kind):
        return [each.stage for each in self._all(Operation, Operation.kind == kind)]

    def _all(self, table, *which):
        with self.db.read() as tx:
            return tx.scalars(select(table).where(*which).order_by(table.id)).all()

    def _claim(self):
        with self.db.write() as tx:
            job = tx.scalar(select(Job).where(leases.WAITING, Job.kind.in_(KINDS)).order_by(Job.id))
            return job and leases.claim(tx, job.id, "here")


def put_on(forge, shop):
    address = forge.url.replace("://", f"://owner:{forge.token}@")
    shop.sh(f"git branch -m trunk; git remote add origin {address}; git push -qu origin trunk")
    forge.await_branch()


class HostedRig(Rig):
    def __init__(self, scene, forge):
        super().__init__(scene, forge.url)
        self.forge = forge
        self.change_surface(branch="trunk")
        save_token(self.settings, Address(forge.site, forge.name), forge.token)
        with self.db.write() as tx:
            surface = find_surface(tx, "shop")
            hosting = Hosting(
                kind=Kind(forge.kind), site=forge.site, repository=forge.name, bots=["lint-bot"]
            )
            set_hosting(tx, surface, hosting)
            set_branch(tx, surface, "trunk", "trunk")

    def until(self, probe):
        """Polls on, as Gitea does some of its work a moment late."""

        def after_a_poll():
            self.run(minutes=1)
            return probe()

        return probe() or until(after_a_poll, 60)

    def ready(self, script=FIX, name=None):
        name = self.deliver(script, name)
        self.forge.report(self.tip, "success")
        self.until(lambda: "Merge" in self.buttons())
        return self.pulls()[-1]

    def decide_items(self):
        for item in self.items():
            if item.state == "inbox":
                with self.on(item.name) as (tx, task):
                    answer(tx, task, PRODUCER, "Noted.")

    def reopen(self, name="T1"):
        with self.on(name) as (tx, task):
            specify(tx, task, PRODUCER, spec(outcome="Cards really work."), for_owner=True)
