"""A run's metered model on the real ledger, with a test in the loop's place."""

import asyncio
import time
from contextlib import AsyncExitStack, closing
from datetime import timedelta
from decimal import Decimal

from sqlalchemy import select

from hq_core.model.budgets import Entry, Trouble
from hq_core.model.team import Run
from hq_core.records.budgets import allowances
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.jobs.endings import Ended
from hq_core.records.team.roles import find_role
from tests.standins.provider import Provider
from workers.base.tool import Reply
from workers.models.conversation import Conversation
from workers.models.metered_model import MeteredModel
from workers.sandbox_tools.tools import Bash

SECONDS = 60


def set_day(scene, usd):
    with scene.db.write() as tx:
        allowances.set_daily_budget(tx, find_goal(tx), Decimal(usd))


async def until(probe):
    deadline = time.monotonic() + SECONDS
    while not (found := probe()):
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)
    return found


class Agent:
    def __init__(self, db, settings, run, **role_changes):
        with db.read() as tx:
            role = find_role(tx, run.goal_id, run.role).model_copy(update=role_changes)
        self.run, self.model = run, MeteredModel(db, settings, run, role)
        self.conversation = Conversation("You are a coder.", [Bash.spec()])
        self.ending, self._calls = None, ()

    async def ask(self, text="Go on."):
        """The text is the result of the model's calls, if it made any. None if the run ends."""
        for call in self._calls:
            self.conversation.add_result(call, Reply(text))
        if not self._calls:
            self.conversation.tell(text)
        try:
            turn = await asyncio.wait_for(self.model.reply(self.conversation), SECONDS)
        except Ended as ended:
            self.ending = ended.ending
            return None
        self._calls = turn.calls
        return turn


class Till(AsyncExitStack):
    def __init__(self, scene, kind="messages"):
        super().__init__()
        self.scene, self.provider = scene, self.enter_context(closing(Provider(kind)))
        self.provider.role = lambda talk: (nothing for nothing in ())
        scene.settings = self.provider.settings_for(scene.settings, scene.db)

    async def agent(self, run=None, **role_changes):
        run = run or self.scene.start(self.scene.specify())
        agent = Agent(self.scene.db, self.scene.settings, run, **role_changes)
        await self.enter_async_context(agent.model.connected())
        return agent

    def entries(self):
        with self.scene.db.read() as tx:
            return tx.scalars(select(Entry).order_by(Entry.id)).all()

    async def settled(self):
        await until(lambda: all(entry.booking != "reserved" for entry in self.entries()))
        return self.entries()

    def registered(self, agent):
        with self.scene.db.read() as tx:
            return tx.get_one(Run, agent.run.id)

    def trouble(self):
        with self.scene.db.read() as tx:
            return tx.get(Trouble, self.provider.name)

    async def pause(self, failures=1):
        """How long HQ leaves the provider alone after this many failures."""
        await until(lambda: (trouble := self.trouble()) and trouble.failures == failures)
        return self.trouble().until - self.scene.now

    async def through_pauses(self, asking):
        """Moves the clock past each pause, once the failed request is settled."""
        task = asyncio.ensure_future(asking)
        while not (await asyncio.wait([task], timeout=0.01))[0]:
            trouble = self.trouble()
            if trouble and trouble.until and trouble.until - self.scene.now > timedelta(0):
                await self.settled()
                self.scene.now = max(self.scene.now, trouble.until)
        return task.result()
