"""The dispatcher's passes in a thread, and each job in a process of its own."""

import multiprocessing
import threading
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import select, update

from hq_core.base.settings import Settings
from hq_core.base.storage.database import CHANGED, Database
from hq_core.base.storage.listener import Listener
from hq_core.model.jobs import Job
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.surfaces import find_surface
from hq_core.records.jobs.hosts import register_host
from hq_core.records.jobs.leases import WAITING
from hq_core.records.tasks.records import comments_of
from tests.host.processes import until
from tests.scene import Scene
from tests.shop import CHECK, Shop
from tests.standins.model import KEY, ModelApi
from workers.processes.dispatcher import take_steps

SWEEP_SECONDS = 0.3
PROCESSES = multiprocessing.get_context("forkserver")
# A process has one fork server, so every test that forks must take this one.
PROCESSES.set_forkserver_preload(["tests.warm"])


def perform(settings, job_id):
    from workers.jobs.runners import RUNNERS
    from workers.processes.job_runner import JobRunner

    JobRunner(Database(settings.database_url.get_secret_value()), settings, RUNNERS).perform(job_id)


class Crew(Scene):
    def __init__(self, url, folder: Path):
        super().__init__(url, folder / "home")
        self.db.engine.dispose()
        self.folder, self.db, self.model = folder, Database(url), ModelApi()
        self.settings = Settings(
            home=folder / "home", database_url=url, model_key=KEY, model_api=self.model.url
        )
        self.shop, self.slots, self.workers = Shop(folder / "shop"), 2, {}
        self.set_recipe(checks=[CHECK])
        self._over, self._between_passes = threading.Event(), threading.Lock()
        self._loop = threading.Thread(target=self._dispatch)
        self._loop.start()

    def close(self):
        self._over.set()
        self._loop.join()
        for worker in self.workers.values():
            worker.kill()
            worker.join()
        self.model.close()
        super().close()

    def specify(self, name=None, **changes):
        """No pass sees the task in the inbox, or hires for it by an older number of slots."""
        with self._between_passes:
            return super().specify(name, **changes)

    def use_settings(self, settings):
        """No pass that began with the old ones is still under way."""
        with self._between_passes:
            self.settings = settings

    def set_recipe(self, **values):
        with self.db.write() as tx:
            surface = find_surface(tx, "shop")
            surface.location, surface.recipe = str(self.shop.path), Recipe(**values).model_dump()

    def await_state(self, state, name="T1"):
        def reached():
            with self.db.read() as tx:
                return tx.scalar(select(Task.state).filter_by(id=int(name[1:]))) == state

        until(reached)

    def await_button(self, label="Merge"):
        return until(lambda: next((m for m in self.messages() if label in dict(m.buttons)), None))

    def await_text(self, text):
        return until(lambda: next((m for m in self.messages() if text in m.text), None))

    def await_rest(self):
        until(lambda: not self.live_runs() and not any(w.is_alive() for w in self.workers.values()))

    def skip_pauses(self):
        with self.db.write() as tx:
            tx.execute(update(Task).values(not_before=None))

    def comments(self, name="T1"):
        with self.on(name) as (tx, task):
            return [comment.text for comment in comments_of(tx, task)]

    def runs(self, role):
        with self.db.read() as tx:
            return tx.scalars(select(Run).filter_by(role=role).order_by(Run.id)).all()

    def _dispatch(self):
        swept_at = 0
        with closing(Listener(self.db, CHANGED)) as changes:
            while not self._over.is_set():
                if sweep := time.monotonic() >= swept_at + SWEEP_SECONDS:
                    swept_at = time.monotonic()
                with self._between_passes:
                    with self.db.write_unlocked() as tx:
                        register_host(tx, "here", self.slots)
                    take_steps(self.db, self.settings, sweep=sweep)
                with self.db.read() as tx:
                    waiting = tx.scalars(select(Job.id).where(WAITING)).all()
                for job_id in set(waiting) - set(self.workers):
                    worker = PROCESSES.Process(target=perform, args=(self.settings, job_id))
                    worker.start()
                    self.workers = self.workers | {job_id: worker}
                changes.wait(SWEEP_SECONDS)
