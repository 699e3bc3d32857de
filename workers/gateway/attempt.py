"""One try at a request that has been paid for: send it, relay the reply, and say what it cost."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import aiohttp

from hq_core.budgets.cool_down import Fault
from hq_core.budgets.money import ZERO
from hq_core.budgets.prices import Price, Usage
from workers.gateway.account import Pass
from workers.gateway.caller import Caller
from workers.gateway.faults import fault_of, is_too_long, retry_after
from workers.gateway.meter import Meter
from workers.gateway.request import ModelRequest
from workers.gateway.upstream import DROPPED, NEVER_SENT, Upstream


class Attempt:
    def __init__(self, request: ModelRequest, leave: Pass, caller: Caller) -> None:
        self._request, self.leave, self._caller = request, leave, caller
        self.meter: Meter | None = None
        self.may_be_billed = False
        self.fault: Fault | None = None
        self.retry_after: timedelta | None = None
        self.was_too_long = False

    async def make(
        self,
        upstream: Upstream,
        let_in: Callable[[], Awaitable[None]],
        measured: Callable[[Meter], None],
    ) -> None:
        try:
            if self._caller.is_gone or not await self._is_reachable(upstream):
                return
            body = self._request.encoded(self.leave.grant.max_tokens)
            self.may_be_billed = True
            async with await upstream.post("/v1/messages", body, self._caller.headers) as answer:
                if answer.status == 200:
                    await let_in()
                    await self._relay(answer, measured)
                    return
                self.may_be_billed = False
                error = await upstream.short_body(answer)
            self.fault = fault_of(answer.status, answer.headers, error)
            self.retry_after, self.was_too_long = retry_after(answer.headers), is_too_long(error)
            if not self.fault:
                await let_in()
            if not (self.fault or self.was_too_long):
                await self._caller.answer(max(answer.status, 400), error)
        except DROPPED as dropped:
            self.may_be_billed &= not isinstance(dropped, NEVER_SENT)
            self.fault = Fault.DROPPED
            if self.meter:
                self._caller.cut()

    def bill(self, price: Price) -> tuple[Decimal, Usage, bool]:
        """Dollars, tokens, and whether they are exact."""
        grant, meter = self.leave.grant, self.meter
        if not self.may_be_billed:
            return ZERO, Usage(), True
        usage = meter.usage if meter else Usage()
        if meter and meter.is_exact:
            return max(price.cost(usage), meter.charged), usage, True
        # Thinking may be hidden, so a reply that was cut is taken to have been the longest.
        longest = price.cost(replace(usage, output=grant.max_tokens))
        # Some providers open a stream with a guess at the input. One that tells of its cache knows.
        input_is_known = usage.context > usage.input
        return longest if input_is_known else max(longest, grant.usd), usage, False

    async def _is_reachable(self, upstream: Upstream) -> bool:
        """Each dropped request is booked at its worst, so after one a free request goes first."""
        if self.leave.is_probe and self.leave.after is Fault.DROPPED:
            knock = self._request.encoded_for_counting()
            if await upstream.count(knock, self._caller.headers) is None:
                self.fault = Fault.DROPPED
        return self.fault is None

    async def _relay(
        self, answer: aiohttp.ClientResponse, measured: Callable[[Meter], None]
    ) -> None:
        """Reads on when the caller has gone, as only the end of a reply tells its cost."""
        streamed = answer.content_type == "text/event-stream"
        meter = self.meter = Meter(streamed=streamed, hour_cache=self._request.hour_cache)
        await self._caller.begin(answer.status, answer.content_type)
        async for chunk in answer.content.iter_any():
            meter.feed(chunk)
            # Before the agent sees the reply, so that a notice is ready at its next boundary.
            measured(meter)
            await self._caller.write(chunk)
            if meter.ended:
                return
        meter.finish()
        measured(meter)
        if meter.failed or (streamed and not meter.ended):
            self.fault = Fault.BUSY if meter.failed else Fault.DROPPED
