"""Real gateways on the real ledger, with a plain HTTP client in each agent's place."""

import asyncio
import time
from contextlib import AsyncExitStack
from decimal import Decimal

import aiohttp
from pydantic import SecretStr
from sqlalchemy import select
from workers.gateway.model import ModelGateway

from hq_core.budgets import allowances
from hq_core.budgets.tables import Entry
from hq_core.goals.naming import find_goal
from hq_core.team.roles import find_role
from hq_core.team.tables import Run
from tests.money.provider import KEY, MODEL, Provider

PDF = {"type": "document", "source": {"type": "base64", "data": "QUJD" * 10_000}}


def request(*texts, **changes):
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts or ["hi"])]
    return {"model": MODEL, "max_tokens": 128_000, "stream": True, "messages": messages} | changes


def set_day(scene, usd):
    with scene.db.write() as tx:
        allowances.set_daily_budget(tx, find_goal(tx), Decimal(usd))


async def until(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)
    return found


class Agent:
    def __init__(self, run, gateway, client, endings):
        self.run, self.gateway, self.client, self.endings = run, gateway, client, endings

    def post(self, body, path="/v1/messages"):
        return self.client.post(f"http://gateway{path}", json=body, headers={"x-api-key": "own"})

    async def ask(self, *texts, **changes):
        async with self.post(request(*texts, **changes)) as answer:
            return answer.status, await answer.text()


class Till(AsyncExitStack):
    def __init__(self, scene, folder):
        super().__init__()
        self.scene, self._folder = scene, folder

    async def __aenter__(self):
        self.provider = await self.enter_async_context(Provider())
        served = {"model_api": self.provider.url, "model_key": SecretStr(KEY)}
        self.settings = self.scene.settings.model_copy(update=served)
        return self

    async def agent(self, run=None, **role_changes):
        run = run or self.scene.start(self.scene.specify())
        with self.scene.db.read() as tx:
            role = find_role(tx, run.goal_id, run.role).model_copy(update=role_changes)
        endings, socket = [], self._folder / f"{run.id}.sock"
        gateway = ModelGateway(self.scene.db, self.settings, run, role, endings.append)
        await self.enter_async_context(gateway.serving(socket))
        client = aiohttp.ClientSession(connector=aiohttp.UnixConnector(str(socket)))
        return Agent(run, gateway, await self.enter_async_context(client), endings)

    def entries(self):
        with self.scene.db.read() as tx:
            return tx.scalars(select(Entry).order_by(Entry.id)).all()

    async def settled(self):
        await until(lambda: all(entry.booking != "reserved" for entry in self.entries()))
        return self.entries()

    def registered(self, agent):
        with self.scene.db.read() as tx:
            return tx.get_one(Run, agent.run.id)
