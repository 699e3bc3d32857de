"""A request's way through the gateway: bound it, reserve, try it, settle."""

import asyncio
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

import structlog
from pydantic_core import from_json

from hq_core.budgets.cool_down import WORTH_TELLING
from hq_core.budgets.ledger import Blocked, Demand, Grant
from hq_core.budgets.prices import Price
from hq_core.budgets.rebirth import CONTEXT_FULL, nearing_end
from hq_core.errors import Unavailable
from hq_core.jobs.endings import Cause, Ending
from workers.gateway.account import Account, Cooling, Pass
from workers.gateway.attempt import Attempt
from workers.gateway.caller import Caller
from workers.gateway.first_step import has_taken_a_step
from workers.gateway.meter import Meter
from workers.gateway.request import ModelRequest
from workers.gateway.size import Size, Sizes
from workers.gateway.upstream import Upstream

POLL_SECONDS = 0.2
POSTGRES_PAUSES = (0.5, 1, 2, 4)
# The agent's own retries are few, and running out of them would count against its task.
LETDOWNS_IN_A_ROW = 2
# A provider calls its count an estimate, and a proxy may count with another tokenizer.
COUNT_MARGIN = 2
PROVIDER_DOWN = Ending(Cause.INTERRUPTED, "the model provider is failing")

T = TypeVar("T")
log = structlog.get_logger()


class Ended(Exception):
    """The run may send no more."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Metering:
    def __init__(self, account: Account, price: Price, context_budget: int, is_tact: bool) -> None:
        self._account, self._price, self._is_tact = account, price, is_tact
        self._context_budget = min(context_budget, price.context_window)
        # One thread, so a request's reservation comes after the settlement of the one before.
        self._books = ThreadPoolExecutor(1, "ledger")
        self._sizes = Sizes()
        self._starting_up = True
        self._letdowns = 0
        self.paid_for_faults = False
        self.nearing: Ending | None = None
        self.told: Ending | None = None

    async def exchange(self, upstream: Upstream, request: ModelRequest, caller: Caller) -> None:
        """Until the caller has heard something, a provider's fault is waited out here."""
        give_up_at = time.monotonic() + WORTH_TELLING.total_seconds()
        size = await self._size(upstream, request, caller, give_up_at)
        self._starting_up = self._starting_up and not has_taken_a_step(request)
        demand = Demand(size.most, request.max_tokens, request.hour_cache, self._starting_up)
        while leave := await self._reserve(demand, caller, give_up_at):
            attempt = Attempt(request, leave, caller)
            try:
                measured = partial(self._take_stock, size, leave.grant)
                await attempt.make(upstream, partial(self._let_in, leave), measured)
            finally:
                await asyncio.shield(self._close_books(attempt))
            if attempt.was_too_long:
                raise Ended(CONTEXT_FULL)
            if not attempt.fault:
                self._letdowns = 0
                return
            if attempt.meter:
                break
        self._letdowns += 1
        if self._letdowns >= LETDOWNS_IN_A_ROW:
            raise Ended(PROVIDER_DOWN)

    async def count(
        self, upstream: Upstream, request: ModelRequest, caller: Caller
    ) -> tuple[int, bytes] | None:
        self._sizes.measure(request, self._price.context_window)  # refuses what has no bound
        if await self._book(self._account.cooling):
            return None
        return await upstream.count(request.encoded_for_counting(), caller.headers)

    async def _size(
        self, upstream: Upstream, request: ModelRequest, caller: Caller, give_up_at: float
    ) -> Size:
        """The provider is asked to count only where the bound is too loose to decide by."""
        size = self._sizes.measure(request, self._price.context_window)
        if size.most >= self._context_budget:
            while not caller.is_gone and (cooling := await self._book(self._account.cooling)):
                await _pause(cooling, give_up_at)
            # It does not look at the cool-down again: another run's probe may have begun since.
            counted = await upstream.count(request.encoded_for_counting(), caller.headers)
            status, body = counted or (0, b"")
            with suppress(ValueError, TypeError, KeyError):
                if status == 200 and (tokens := int(from_json(body)["input_tokens"])) > 0:
                    size = replace(size, most=min(size.most, COUNT_MARGIN * tokens), likely=tokens)
        if size.likely > self._context_budget:
            raise Ended(CONTEXT_FULL)
        return size

    async def _reserve(self, demand: Demand, caller: Caller, give_up_at: float) -> Pass | None:
        """None when the caller would wait no longer."""
        while not caller.is_gone:
            demand = replace(demand, handoff_to_come=not (self._is_tact or self.told))
            answer = await self._book(self._account.reserve, self._price, demand, self.told)
            if isinstance(answer, Pass):
                return answer
            if isinstance(answer, Ending):
                raise Ended(answer)
            await _pause(answer, give_up_at)
        return None

    async def _let_in(self, leave: Pass) -> None:
        if leave.is_probe:
            await self._book(self._account.note_answer)

    def _take_stock(self, size: Size, grant: Grant, meter: Meter) -> None:
        usage = meter.usage
        if meter.is_exact:
            self._sizes.learn(size, usage)
        if usage.context and not (self._is_tact or self.nearing):
            left, context = grant.left - self._price.cost(usage), usage.context + usage.output
            self.nearing = nearing_end(
                self._price, context, self._context_budget, left, grant.tightest
            )

    async def _close_books(self, attempt: Attempt) -> None:
        leave, fault = attempt.leave, attempt.fault
        if fault:
            log.warning("the model provider failed", fault=str(fault))
            self.paid_for_faults |= attempt.may_be_billed
            await self._book(self._account.note_fault, fault, attempt.retry_after, leave.is_probe)
        usd, usage, exact = attempt.bill(self._price)
        if usd > leave.grant.usd:
            log.warning("billed above the worst case", usd=str(usd), worst=str(leave.grant.usd))
        await self._book(self._account.settle, leave.grant, usd, usage, exact)
        if leave.after and not fault:
            await self._book(self._account.note_recovery)

    async def _book(self, call: Callable[..., T], *arguments: object) -> T:
        loop = asyncio.get_running_loop()
        for pause in POSTGRES_PAUSES:
            with suppress(Unavailable):
                return await loop.run_in_executor(self._books, call, *arguments)
            await asyncio.sleep(pause)
        return await loop.run_in_executor(self._books, call, *arguments)


async def _pause(why: Blocked | Cooling, give_up_at: float) -> None:
    seconds = POLL_SECONDS
    if isinstance(why, Cooling):
        if time.monotonic() + why.left.total_seconds() > give_up_at:
            raise Ended(PROVIDER_DOWN)
        seconds = min(why.left.total_seconds(), 3 * POLL_SECONDS)
    await asyncio.sleep(seconds * random.uniform(1, 1.25))
