"""One try at a request that has been reserved: send it, read the reply, and say what it cost."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from decimal import Decimal

import structlog
from pydantic_ai import exceptions as ai
from pydantic_ai.framing import second_model_prompt
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, ToolCallPartDelta
from pydantic_ai.models import StreamedResponse
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from hq_core.base.plain_text import one_line
from hq_core.records.budgets.money import ZERO
from hq_core.records.budgets.prices import Price, Usage
from hq_core.records.budgets.providers import setting_of
from hq_core.rules.budgets.cool_down import Fault
from hq_core.rules.budgets.ledger import Grant
from workers.models.connect import Connection
from workers.models.conversation import Conversation
from workers.models.faults import Failure, Rejection, failure_of

CUT = Failure(Fault.DROPPED, "The reply broke off before its end.")
# This is fewer bytes than a real token has, so a reply is stopped before its limit, not after.
BYTES_A_TOKEN = 3

OnOutput = Callable[[], Awaitable[None]]

log = structlog.get_logger()


@dataclass(frozen=True)
class Bill:
    usd: Decimal = ZERO
    usage: Usage = Usage()  # noqa: RUF009
    is_exact: bool = True


class Attempt:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._stream: StreamedResponse | None = None
        self._opening_usage = Usage()
        # While this holds, only a whole reply can show that less than the worst case is billed.
        self._may_cost_more = False
        self.has_output = False
        self.response: ModelResponse | None = None
        self.failure: Failure | None = None

    async def make(
        self, conversation: Conversation, settings: ModelSettings, on_output: OnOutput
    ) -> None:
        try:
            await self._read(conversation, settings, on_output)
        except ai.ModelAPIError as error:
            self.failure = failure_of(error, self._connection.provider.key.get_secret_value())
            was_sent = not isinstance(error, ai.ModelConnectionError) or error.phase != "connect"
            self._may_cost_more = self.has_output or (
                self.failure.cause is Fault.DROPPED and was_sent
            )
        except ai.ContentFilterError as error:
            self.failure = Failure(Rejection.UNSAFE, one_line(error.message))
        except Exception as error:
            if not self._may_cost_more:
                raise
            # The clients raise all sorts of errors at a reply that is not as their API defines it.
            log.exception("a reply could not be read")
            self.failure = Failure(Fault.DROPPED, one_line(f"Its reply is unreadable: {error!r}"))
        if self.failure and self._connection.is_misdirected and not self.has_output:
            setting = setting_of(self._connection.provider.name, "API")
            message = f"A redirect or a web page came in place of a reply. Check {setting}."
            self.failure, self._may_cost_more = Failure(Fault.ACCOUNT, message), False

    @property
    def usage(self) -> Usage:
        usage = _usage_of(self._stream.usage) if self._stream else Usage()
        # Some proxies repeat the input as zero at the end, which tells nothing.
        opening = replace(self._opening_usage, output=usage.output)
        return opening if not usage.context or usage == replace(opening, input=0) else usage

    def bill(self, price: Price, grant: Grant) -> Bill:
        usage = self.usage
        if not self._may_cost_more:
            return Bill(price.cost(usage), usage) if usage.context else Bill()
        if self.response and usage.context and (usage.output or not self.has_output):
            return Bill(max(price.cost(usage), self._connection.charged), usage)
        # Thinking may be hidden, so a reply that was cut is taken to have been the longest.
        longest = price.cost(replace(usage, output=grant.max_tokens))
        # Some providers open a stream with a guess at the input. One that tells of its cache knows.
        input_is_known = usage.context > usage.input
        return Bill(longest if input_is_known else max(longest, grant.usd), usage, is_exact=False)

    async def _read(
        self, conversation: Conversation, settings: ModelSettings, on_output: OnOutput
    ) -> None:
        model, parameters = self._connection.model, conversation.parameters
        # Or the library would add a note of its own to each text that holds a `<system>` tag.
        with second_model_prompt():
            messages = model.prepare_messages(conversation.messages, parameters)
        self._may_cost_more = True
        # A plan takes no limit on a reply, so HQ hangs up on one that passes its reservation.
        is_plan = self._connection.provider.is_plan
        room = BYTES_A_TOKEN * settings["max_tokens"] if is_plan else 0
        async with model.request_stream(messages, settings, parameters) as self._stream:
            async for event in self._stream:
                if not self.has_output:
                    self.has_output, self._opening_usage = True, self.usage
                    await on_output()
                if is_plan and (room := room - _bytes_in(event)) < 0:
                    break
            response = self._stream.get()
        if room < 0:
            response = replace(response, state="complete", finish_reason="length")
        if response.finish_reason == "content_filter":
            why = (response.provider_details or {}).get("refusal") or "It gave no reason."
            self.response, self.failure = response, Failure(Rejection.UNSAFE, one_line(str(why)))
        elif response.state == "complete":
            self.response = response
        else:
            self.failure = CUT


def _bytes_in(event: object) -> int:
    if not isinstance(event, PartDeltaEvent):
        return 0
    delta = event.delta
    field = "args_delta" if isinstance(delta, ToolCallPartDelta) else "content_delta"
    return len(str(getattr(delta, field, None) or "").encode(errors="replace"))


def _usage_of(reported: RequestUsage) -> Usage:
    read, written = reported.cache_read_tokens, reported.cache_write_tokens
    hour = min(reported.cache_write_1h_tokens, written)
    plain = max(0, reported.input_tokens - read - written)
    return Usage(plain, reported.output_tokens, read, written - hour, hour)
