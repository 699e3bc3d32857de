"""A run's one way to its model: reserve, call, settle, and wait out the provider's faults."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

import structlog
from pydantic_ai.settings import ModelSettings
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from hq_core.base.errors import Unavailable
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.team import Run
from hq_core.records.budgets.providers import ANTHROPIC, wire_name
from hq_core.records.jobs.endings import Cause, Ended, Ending
from hq_core.records.team.roles import Role
from hq_core.rules.budgets.cool_down import NOTIFY_AFTER, Fault
from hq_core.rules.budgets.ledger import LONGEST_REPLY, REPLY_FLOOR, Blocked, Demand
from hq_core.rules.budgets.rebirth import CONTEXT_FULL, money_nearly_spent
from workers.models.account import PROVIDER_ENDINGS, Account, Cooling, Permit
from workers.models.attempt import Attempt
from workers.models.connect import Connection
from workers.models.conversation import Conversation, Turn
from workers.models.faults import Failure, Rejection

POLL_SECONDS = 0.2
# Each cut reply is booked at its worst case, so a run stops paying for them after this many.
CUT_REPLIES_IN_A_ROW = 2
# How long a run that is over waits for its last reply, which would else be booked at its worst.
LAST_REPLY_SECONDS = 5
PROVIDER_DOWN = Ending(Cause.INTERRUPTED, "the model provider is failing")
NO_ANSWER = Failure(Fault.DROPPED, "Nothing answers at its address.")
NO_KEY = Failure(Fault.KEY, "")

T = TypeVar("T")
log = structlog.get_logger()


class MeteredModel:
    def __init__(self, db: Database, settings: Settings, run: Run, role: Role) -> None:
        self._account, self._run = Account(db, settings, run, role), run
        self._settings = ModelSettings()
        if role.effort:
            self._settings["thinking"] = False if role.effort == "off" else role.effort
        self.context_budget = min(role.context_tokens, self._account.price.context_window)
        self._longest_reply = LONGEST_REPLY
        self._request: asyncio.Task[Turn] | None = None
        self._paid_for_faults = False
        self.is_starting_up = True  # it has only looked around so far
        self.handoff_to_come = run.task_id is not None  # money is held back for it

    @property
    def is_waiting(self) -> bool:
        return self._request is not None

    @property
    def bytes_received(self) -> int:
        return self._connection.bytes_received

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Opens the connection. It may be entered again, for a conversation that goes on."""
        run = self._run
        cache_key = f"hq-{run.goal_id}-{run.role}"
        self._connection = Connection(self._account.provider, wire_name(run.model), cache_key)
        self._is_closing = False
        try:
            yield
        finally:
            self._is_closing = True
            if request := self._request:
                with suppress(Exception):
                    await asyncio.wait_for(request, LAST_REPLY_SECONDS)
            await self._connection.close()

    async def reply(self, conversation: Conversation) -> Turn:
        """Raises `Ended` if the run may send no more."""
        # The request outlives a caller that is cancelled, as it has a reservation to settle.
        self._request = asyncio.create_task(self._reply(conversation))
        turn = await asyncio.shield(self._request)
        self._request = None
        return turn

    def money_nearly_spent(self, context: int, step: int) -> Ending | None:
        """Both arguments are bounds in tokens: on the next request, and on a turn's growth."""
        return money_nearly_spent(self._account.price, context, step, self._left, self._tightest)

    async def ended_by_budget(self, ending: Ending) -> Ended:
        if ending.cause is Cause.INTERRUPTED:
            await self._book(self._account.note_shortage)
        # A budget that went on a provider's faults must not cost the task a retry.
        return Ended(Ending(Cause.INTERRUPTED, ending.reason) if self._paid_for_faults else ending)

    async def _reply(self, conversation: Conversation) -> Turn:
        if conversation.size.likely > self.context_budget:
            raise Ended(CONTEXT_FULL)
        give_up_at, cut_replies = time.monotonic() + NOTIFY_AFTER.total_seconds(), 0
        while cut_replies < CUT_REPLIES_IN_A_ROW:
            permit = await self._reserve(conversation.size.most, give_up_at)
            attempt = Attempt(self._connection)
            try:
                await self._make(attempt, permit, conversation)
            finally:
                is_exact = await asyncio.shield(self._settle(attempt, permit))
            if failure := attempt.failure:
                # A model that reads only text goes on without the pictures.
                may_be_blind = failure.cause in (Rejection.NO_PICTURES, Rejection.INVALID)
                if not (may_be_blind and conversation.drop_new_pictures()):
                    self._end_if_unrecoverable(failure)
                cut_replies += not is_exact
            elif attempt.response:
                usage = attempt.usage if is_exact else None
                return conversation.add_response(attempt.response, usage)
        raise Ended(PROVIDER_DOWN)

    async def _reserve(self, context: int, give_up_at: float) -> Permit:
        demand = Demand(
            context,
            self._longest_reply,
            start_up=self.is_starting_up,
            handoff_to_come=self.handoff_to_come,
        )
        while not self._is_closing:
            answer = await self._book(partial(self._account.reserve, demand))
            if isinstance(answer, Permit):
                return answer
            if isinstance(answer, Ending):
                is_money = answer not in PROVIDER_ENDINGS
                raise await self.ended_by_budget(answer) if is_money else Ended(answer)
            await _pause(answer, give_up_at)
        raise Ended(PROVIDER_DOWN)

    async def _make(self, attempt: Attempt, permit: Permit, conversation: Conversation) -> None:
        # Each dropped request is booked at its worst, so after one a free request goes first.
        probes_first = permit.is_probe and permit.after is Fault.DROPPED
        if probes_first and not await self._connection.answers():
            attempt.failure = NO_ANSWER
        elif failure := await self._authorize():
            attempt.failure = failure
        elif not self._is_closing:
            settings = self._settings | ModelSettings(max_tokens=permit.grant.max_tokens)
            await attempt.make(conversation, settings, partial(self._end_probe, permit))

    async def _authorize(self) -> Failure | None:
        provider = self._account.provider
        if provider.is_plan:
            signed_in = await asyncio.to_thread(self._account.signed_in)
            if isinstance(signed_in, Failure):
                return signed_in
            self._connection.provider = signed_in
        # A model that names no provider goes to Anthropic, whom the owner may never have chosen.
        return NO_KEY if provider.api == ANTHROPIC and not provider.key else None

    async def _end_probe(self, permit: Permit) -> None:
        if permit.is_probe:
            await self._book(self._account.note_answer)

    async def _settle(self, attempt: Attempt, permit: Permit) -> bool:
        """Books the request. Returns True if the provider reported what it used."""
        grant, failure = permit.grant, attempt.failure
        bill = attempt.bill(self._account.price, grant)
        is_providers_fault = failure is not None and isinstance(failure.cause, Fault)
        if failure and is_providers_fault:
            log.warning("the model provider failed", fault=failure.cause, said=failure.message)
            self._paid_for_faults |= bill.usd > 0
            await self._book(partial(self._account.note_fault, failure, permit.is_probe))
        if bill.usd > grant.usd:
            log.warning("billed above the worst case", usd=str(bill.usd), worst=str(grant.usd))
        await self._book(partial(self._account.settle, grant, bill))
        self._left, self._tightest = grant.left - bill.usd, grant.tightest
        if permit.after and not is_providers_fault and (failure or attempt.response):
            await self._end_probe(permit)
            await self._book(self._account.note_recovery)
        return bill.is_exact

    def _end_if_unrecoverable(self, failure: Failure) -> None:
        can_shorten = self._longest_reply > REPLY_FLOOR
        match failure.cause:
            case Rejection.REPLY_TOO_LONG | Rejection.NO_ROOM_FOR_REPLY if can_shorten:
                self._longest_reply = max(REPLY_FLOOR, self._longest_reply // 2)
            case Rejection.CONTEXT_TOO_LONG | Rejection.NO_ROOM_FOR_REPLY:
                raise Ended(CONTEXT_FULL)
            case Rejection.UNSAFE:
                reason = f"the model refused on grounds of safety: {failure.message}"
                raise Ended(Ending(Cause.FAILED, reason))
            case Rejection():
                reason = f"the provider rejected its request: {failure.message}"
                raise Ended(Ending(Cause.FAILED, reason))

    @retry(
        retry=retry_if_exception_type(Unavailable),
        wait=wait_exponential(multiplier=0.5),
        stop=stop_after_attempt(5),
        reraise=True,
    )
    async def _book(self, transaction: Callable[[], T]) -> T:
        return await asyncio.to_thread(transaction)


async def _pause(why: Blocked | Cooling, give_up_at: float) -> None:
    seconds = POLL_SECONDS
    if isinstance(why, Cooling):
        if time.monotonic() + why.left.total_seconds() > give_up_at:
            raise Ended(PROVIDER_DOWN)
        seconds = min(why.left.total_seconds(), 3 * POLL_SECONDS)
    await asyncio.sleep(seconds * random.uniform(1, 1.25))
