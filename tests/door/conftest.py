"""The real bot, in a thread of the test's process, between the chat and a scene."""

import asyncio
import threading
from contextlib import closing, suppress

import pytest
from sqlalchemy import func, select

from bot.main import serve
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.chat import Message
from hq_core.model.inbox import Update
from hq_core.model.tasks import Task
from hq_core.records.inbox.owner_input import owner_input
from tests.host.processes import until
from tests.standins.telegram import OWNER, TOKEN, Telegram


class RunningBot:
    def __init__(self, chat, scene):
        self.chat, self.scene, self._thread = chat, scene, None

    def start(self, **changes):
        given = {"telegram_token": TOKEN, "telegram_api": self.chat.url, "owner_id": OWNER}
        home, url = self.scene.settings.home, self.scene.db.url
        settings = Settings(home=home, database_url=url, **given | changes)
        ready = threading.Event()

        async def run():
            self._loop, self._task = asyncio.get_running_loop(), asyncio.current_task()
            with suppress(asyncio.CancelledError):
                await serve(settings, ready.set)

        self._thread = threading.Thread(target=asyncio.run, args=(run(),))
        self._thread.start()
        assert ready.wait(60)
        return self

    def close(self):
        if self._thread and self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._task.cancel)
            self._thread.join()

    def count(self, table, *conditions):
        with self.scene.db.read() as tx:
            return tx.scalar(select(func.count()).select_from(table).where(*conditions))

    def settle(self):
        """Everything that was said has been confirmed and handled."""
        until(lambda: not self.chat.unconfirmed and not self.count(Update, ~Update.handled))

    def tasks(self):
        self.settle()
        with self.scene.db.read() as tx:
            return tx.scalars(select(Task).order_by(Task.id)).all()

    def told(self, name="T1"):
        self.settle()
        with self.scene.on(name) as (tx, task):
            return owner_input(tx, task)

    def parts(self, name="T1"):
        return [(part.kind, part.text) for part in self.told(name).parts]

    def repliable(self, text):
        """As `shown`, once HQ has also noted the message's id."""
        sent = self.shown(text)
        until(lambda: self.count(Message, Message.telegram_id == sent.id))
        return sent

    def shown(self, text):
        """The first message that holds this text, once there is one."""
        return until(lambda: next((sent for sent in self.chat.sent if text in sent.text), None))


@pytest.fixture
def chat():
    with closing(Telegram()) as made:
        yield made


@pytest.fixture
def stopped_bot(chat, scene, monkeypatch):
    monkeypatch.setattr("bot.door.Database", lambda url: Database(url, clock=lambda: scene.now))
    with closing(RunningBot(chat, scene)) as made:
        yield made


@pytest.fixture
def bot(stopped_bot):
    return stopped_bot.start()
