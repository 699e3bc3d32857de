"""A run's one way to the model. Its socket is its identity."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from hq_core.budgets.prices import price_list
from hq_core.budgets.providers import wire_name
from hq_core.errors import Refused, Superseded, Unavailable
from hq_core.jobs.endings import Cause, Ending
from hq_core.limits import MODEL_REQUEST_BYTES
from hq_core.settings import Settings
from hq_core.storage.database import Database
from hq_core.team.roles import Role
from hq_core.team.tables import Run
from hq_core.texts import render
from workers.gateway.account import Account
from workers.gateway.caller import Caller
from workers.gateway.egress import listening
from workers.gateway.metering import Ended, Metering
from workers.gateway.request import parse_request
from workers.gateway.upstream import Upstream, trusted_certificates

MESSAGES, COUNT = "/v1/messages", "/v1/messages/count_tokens"
AT_ONCE = 8
# How long a run that is over waits for its last reply, which would else be booked at its worst.
LAST_REPLY_SECONDS = 5


def preload() -> None:
    """Slow work that the pool does once, before it forks."""
    price_list()
    trusted_certificates()


class ModelGateway:
    def __init__(
        self, db: Database, settings: Settings, run: Run, role: Role, halt: Callable[[Ending], None]
    ) -> None:
        """`halt` ends the run and keeps its work."""
        self._account = Account(db, settings, run, role)
        self._run, self._role, self._halt = run, role, halt
        self._metering: Metering | None = None
        self._ending: Ending | None = None
        self._under_way: dict[asyncio.Task[None], Caller] = {}
        self.requests = 0  # received so far; each marks a new turn
        self.bytes_moved = 0

    @property
    def in_flight(self) -> int:
        return sum(not caller.is_gone for caller in self._under_way.values())

    @property
    def is_nearly_spent(self) -> bool:
        return bool(self._metering and self._metering.nearing)

    def take_notice(self) -> str | None:
        """The one notice that the budget is ending, when it is due."""
        metering = self._metering
        if metering is None or metering.nearing is None or metering.told:
            return None
        metering.told = metering.nearing
        return render("budget_notice.md")

    @asynccontextmanager
    async def serving(self, socket: Path) -> AsyncIterator[None]:
        """May be entered again, for a conversation that goes on."""
        provider, price = await asyncio.to_thread(self._account.terms)
        self._metering = self._metering or Metering(
            self._account, price, self._role.context_tokens, self._run.task_id is None
        )
        self._upstream, self._places = Upstream(provider), asyncio.Semaphore(AT_ONCE)
        self._ending = None
        app = web.Application(client_max_size=MODEL_REQUEST_BYTES)
        app.router.add_route("*", "/{path:.*}", self._receive)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0)
        try:
            await runner.setup()
            await web.SockSite(runner, listening(socket)).start()
            yield
        finally:
            await asyncio.shield(self._close(runner))

    async def _close(self, runner: web.AppRunner) -> None:
        for caller in self._under_way.values():
            caller.cut()
        await runner.cleanup()
        if self._under_way:
            _, late = await asyncio.wait(self._under_way, timeout=LAST_REPLY_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)
        await self._upstream.close()

    def _moved(self, size: int) -> None:
        self.bytes_moved += size

    async def _receive(self, request: web.Request) -> web.StreamResponse:
        caller = Caller(request, self._moved)
        if request.method != "POST" or request.path not in (MESSAGES, COUNT):
            await caller.refuse(404, f"HQ passes on only POST {MESSAGES} and {COUNT}.")
            return caller.response
        self.requests += request.path == MESSAGES
        task = asyncio.create_task(self._answer(request, caller))
        self._under_way[task] = caller
        task.add_done_callback(self._under_way.pop)
        try:
            # The task outlives a caller that hangs up, as it has a reservation to settle.
            await asyncio.shield(task)
        finally:
            caller.is_gone = True
        return caller.response

    async def _answer(self, request: web.Request, caller: Caller) -> None:
        assert self._metering
        try:
            async with self._places:
                if self._ending:
                    raise Ended(self._ending)
                parsed = parse_request(await request.read(), wire_name(self._run.model))
                if request.path == MESSAGES:
                    await self._metering.exchange(self._upstream, parsed, caller)
                elif counted := await self._metering.count(self._upstream, parsed, caller):
                    await caller.answer(*counted)
                else:
                    await caller.refuse(503, "The model provider is not counting tokens now.")
        except Ended as ended:
            await self._end(ended.ending, caller)
        except Superseded:
            await self._end(Ending(Cause.INTERRUPTED, "it was replaced"), caller)
        except Unavailable as failure:
            await self._end(Ending(Cause.INTERRUPTED, str(failure)), caller)
        except Refused as refusal:
            await caller.refuse(400, str(refusal))
        except web.HTTPRequestEntityTooLarge:
            await caller.refuse(413, f"A request may have {MODEL_REQUEST_BYTES:,} bytes at most.")
        except ConnectionError:
            caller.cut()

    async def _end(self, ending: Ending, caller: Caller) -> None:
        assert self._metering
        if self._ending is None:
            # A budget that went on a provider's faults must not cost the task a retry.
            blameless = self._metering.paid_for_faults
            self._ending = Ending(Cause.INTERRUPTED, ending.reason) if blameless else ending
            self._halt(self._ending)
        await caller.refuse(400, f"This run is over: {self._ending.reason}.")
