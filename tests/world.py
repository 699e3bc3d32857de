"""The real `hq up` with a chat, a scripted model and a small repository of its own."""

import json

from hq_admin.servers.postgres import Postgres
from hq_core.base.storage.database import Database
from hq_core.model.tasks import Task
from hq_core.records.tasks.records import find_task, history_of
from tests.host.admin import Admin
from tests.host.processes import until
from tests.shop import CHECK, Shop
from tests.standins.model import KEY, ModelApi
from tests.standins.telegram import OWNER, TOKEN, Telegram


class World(Admin):
    def __init__(self, folder, database_url="", chat=Telegram, model=ModelApi):
        """With no URL, HQ runs its own Postgres."""
        self.chat, self.model = chat(), model()
        super().__init__(
            folder,
            HQ_DATABASE_URL=database_url,
            HQ_TELEGRAM_TOKEN=TOKEN,
            HQ_TELEGRAM_API=self.chat.url,
            HQ_OWNER_ID=str(OWNER),
            HQ_MODEL_KEY=KEY,
            HQ_MODEL_API=self.model.url,
            HQ_WORKERS="2",
        )
        self.db = Database(database_url or Postgres.of(self.home).url)
        repository = Shop(folder / "shop")
        self.shop, self.git, self.commit = repository.path, repository.git, repository.commit

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end_all()
        if self.log.exists():
            print(self.log.read_text()[-6000:])
        self.chat.close()
        self.model.close()
        self.db.engine.dispose()

    def open_shop(self, *options):
        self.start()
        self.hq("surface", "add", "shop", str(self.shop), *(options or ("--check", CHECK)))
        self.await_output("HQ is up")

    def hq(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def listed(self, *arguments):
        return json.loads(self.hq(*arguments, "--json"))

    def wait(self, probe, seconds=120):
        return until(probe, seconds)

    def task(self, name="T1"):
        with self.db.read() as tx:
            return find_task(tx, name)

    def history(self, name="T1"):
        with self.db.read() as tx:
            return [event.what for event in history_of(tx, find_task(tx, name))]

    def await_state(self, state, name="T1"):
        def reached():
            with self.db.read() as tx:
                task = tx.get(Task, int(name[1:]))
                return task and task.state == state

        self.wait(reached)

    def await_button(self, label="Merge"):
        return self.wait(lambda: next((s for s in self.chat.sent if label in s.buttons), None))

    def tap(self, label="Merge"):
        self.chat.tap(self.await_button(label), label)
