"""A request's way through the gateway: bound it, reserve, send, relay, settle."""

import asyncio
import random
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import Protocol, TypeVar

import aiohttp
import structlog
from pydantic_core import from_json

from hq_core.budgets.cool_down import WORTH_TELLING, Fault
from hq_core.budgets.ledger import Demand
from hq_core.budgets.money import ZERO
from hq_core.budgets.prices import Price, Usage
from hq_core.budgets.rebirth import CONTEXT_FULL, nearing_end
from hq_core.errors import Unavailable
from hq_core.jobs.endings import Cause, Ending
from workers.gateway.account import Account, Cooling, Pass
from workers.gateway.first_step import has_taken_a_step
from workers.gateway.reply import Meter, fault_of, is_too_long, retry_after
from workers.gateway.request import ModelRequest
from workers.gateway.size import Size, Sizes
from workers.gateway.upstream import DROPPED, NEVER_SENT, Upstream

POLL_SECONDS = 0.2
POSTGRES_PAUSES = (0.5, 1, 2, 4)
CUTS_IN_A_ROW = 2
# A provider calls its count an estimate, and a proxy may count with another tokenizer.
COUNT_MARGIN = 2
PROVIDER_DOWN = Ending(Cause.INTERRUPTED, "the model provider is failing")

T = TypeVar("T")
log = structlog.get_logger()


class Ended(Exception):
    """The run may send no more."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Caller(Protocol):
    """Who waits for the reply. It may have gone, and then writing does nothing."""

    headers: Mapping[str, str]
    is_gone: bool

    async def begin(self, status: int, content_type: str) -> None: ...
    async def write(self, chunk: bytes) -> None: ...
    def cut(self) -> None: ...


class Metering:
    def __init__(
        self, account: Account, upstream: Upstream, price: Price, context_budget: int, is_tact: bool
    ) -> None:
        self._account, self._upstream, self._price = account, upstream, price
        self._context_budget = min(context_budget, price.context_window)
        self._is_tact = is_tact
        # One thread, so a request's reservation comes after the settlement of the one before.
        self._books = ThreadPoolExecutor(1, "ledger")
        self._sizes = Sizes()
        self._starting_up = True
        self._cuts = 0
        self.paid_for_faults = False
        self.nearing: Ending | None = None
        self.told: Ending | None = None

    def close(self) -> None:
        self._books.shutdown(wait=False)

    async def exchange(self, request: ModelRequest, caller: Caller) -> None:
        """Until the caller has heard something, a provider's fault is waited out here."""
        size = await self._size(request, caller)
        self._starting_up = self._starting_up and not has_taken_a_step(request)
        demand = Demand(size.most, request.max_tokens, request.hour_cache, self._starting_up)
        give_up_at = time.monotonic() + WORTH_TELLING.total_seconds()
        while leave := await self._reserve(demand, caller, give_up_at):
            if await self._attempt(request, size, leave, caller):
                return

    async def count(self, request: ModelRequest, caller: Caller) -> tuple[int, bytes] | None:
        self._sizes.measure(request, self._price.context_window)
        if not await self._book(self._account.may_ask):
            return None
        return await self._upstream.count(request.encoded_for_counting(), caller.headers)

    async def _size(self, request: ModelRequest, caller: Caller) -> Size:
        """The provider is asked to count only where the bound is too loose to decide by."""
        size = self._sizes.measure(request, self._price.context_window)
        if size.most > self._context_budget and (counted := await self.count(request, caller)):
            with suppress(ValueError, TypeError, KeyError):
                tokens = int(from_json(counted[1])["input_tokens"])
                if counted[0] == 200 and tokens > 0:
                    size = replace(size, most=min(size.most, COUNT_MARGIN * tokens), likely=tokens)
        if size.likely > self._context_budget:
            raise Ended(CONTEXT_FULL)
        return size

    async def _reserve(self, demand: Demand, caller: Caller, give_up_at: float) -> Pass | None:
        while not caller.is_gone:
            demand = replace(demand, handoff_to_come=not (self._is_tact or self.told))
            answer = await self._book(self._account.reserve, self._price, demand, self.told)
            if isinstance(answer, Pass):
                return answer
            if isinstance(answer, Ending):
                raise Ended(answer)
            pause = POLL_SECONDS
            if isinstance(answer, Cooling):
                if time.monotonic() + answer.left.total_seconds() > give_up_at:
                    raise Ended(PROVIDER_DOWN)
                pause = min(answer.left.total_seconds(), 3 * POLL_SECONDS)
            await asyncio.sleep(pause * random.uniform(1, 1.25))
        return None

    async def _attempt(
        self, request: ModelRequest, size: Size, leave: Pass, caller: Caller
    ) -> bool:
        """False when the provider failed before the caller heard anything."""
        grant, meter, may_be_billed = leave.grant, None, False
        fault, pause = None, None
        try:
            if caller.is_gone:
                return True
            # Each dropped request is booked at its worst, so a free one goes first.
            if leave.is_probe and leave.after is Fault.DROPPED:
                knock = request.encoded_for_counting()
                if await self._upstream.count(knock, caller.headers) is None:
                    raise aiohttp.ServerDisconnectedError
            body = request.encoded(grant.max_tokens)
            may_be_billed = True
            async with await self._upstream.post("/v1/messages", body, caller.headers) as answer:
                if answer.status != 200:
                    may_be_billed = False
                    error = await self._upstream.short_body(answer)
                    if fault := fault_of(answer.status, answer.headers, error):
                        pause = retry_after(answer.headers)
                        return False
                    await self._pass_refusal(answer, error, leave, caller)
                    return True
                streamed = answer.content_type == "text/event-stream"
                meter = Meter(streamed=streamed, hour_cache=request.hour_cache)
                await self._relay(answer, meter, size, leave, caller)
                if not meter.ended and (streamed or meter.failed):
                    fault = Fault.BUSY if meter.failed else Fault.DROPPED
        except DROPPED as dropped:
            may_be_billed = may_be_billed and not isinstance(dropped, NEVER_SENT)
            fault = Fault.DROPPED
            if meter is None:
                return False
            caller.cut()
        finally:
            self.paid_for_faults |= bool(fault and may_be_billed)
            bill = self._bill(leave, meter) if may_be_billed else (ZERO, Usage(), True)
            await asyncio.shield(self._close_books(leave, bill, fault, pause))
        # The agent's own retries are few, and running out of them would count against it.
        self._cuts = self._cuts + 1 if fault else 0
        if self._cuts >= CUTS_IN_A_ROW:
            raise Ended(PROVIDER_DOWN)
        return True

    async def _relay(
        self, answer: aiohttp.ClientResponse, meter: Meter, size: Size, leave: Pass, caller: Caller
    ) -> None:
        """Reads to the end even if the caller has gone, as only the end tells the cost."""
        if leave.is_probe:
            await self._book(self._account.note_answer)
        await caller.begin(answer.status, answer.content_type)
        async for chunk in answer.content.iter_any():
            meter.feed(chunk)
            # Before the agent sees the reply, so that the notice is ready at its next boundary.
            self._take_stock(meter, size, leave)
            await caller.write(chunk)
            if meter.ended:
                return
        meter.finish()
        self._take_stock(meter, size, leave)

    async def _pass_refusal(
        self, answer: aiohttp.ClientResponse, error: bytes, leave: Pass, caller: Caller
    ) -> None:
        if leave.is_probe:
            await self._book(self._account.note_answer)
        if is_too_long(error):
            raise Ended(CONTEXT_FULL)
        await caller.begin(answer.status if answer.status >= 400 else 400, answer.content_type)
        await caller.write(error)

    def _take_stock(self, meter: Meter, size: Size, leave: Pass) -> None:
        usage, grant = meter.usage, leave.grant
        if meter.is_exact:
            self._sizes.learn(size, usage)
        if usage.context and not (self._is_tact or self.nearing):
            left, context = grant.left - self._price.cost(usage), usage.context + usage.output
            self.nearing = nearing_end(
                self._price, context, self._context_budget, left, grant.tightest
            )

    def _bill(self, leave: Pass, meter: Meter | None) -> tuple[Decimal, Usage, bool]:
        """Thinking may be hidden, so a reply that was cut is taken to have been the longest."""
        grant = leave.grant
        if meter is None or not meter.usage.context:
            return grant.usd, Usage(), False
        usage = meter.usage
        paid = usage if meter.is_exact else replace(usage, output=grant.max_tokens)
        usd = max(self._price.cost(paid), meter.charged)
        if usd > grant.usd:
            log.warning("the provider billed more than the worst case", usd=usd, worst=grant.usd)
        return usd, usage, meter.is_exact

    async def _close_books(
        self,
        leave: Pass,
        bill: tuple[Decimal, Usage, bool],
        fault: Fault | None,
        pause: timedelta | None,
    ) -> None:
        if fault:
            log.warning("the model provider failed", fault=str(fault))
            await self._book(self._account.note_fault, fault, pause, leave.is_probe)
        await self._book(self._account.settle, leave.grant, *bill)
        if leave.after and not fault:
            await self._book(self._account.note_recovery)

    async def _book(self, call: Callable[..., T], *arguments: object) -> T:
        loop = asyncio.get_running_loop()
        for pause in POSTGRES_PAUSES:
            with suppress(Unavailable):
                return await loop.run_in_executor(self._books, call, *arguments)
            await asyncio.sleep(pause)
        return await loop.run_in_executor(self._books, call, *arguments)
