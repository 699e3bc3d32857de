"""A provider as a pydantic-ai model. A vendor's client is imported only when it is used."""

import os
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cache
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, Field, ValidationError
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from hq_core.base.limits import MOST_USD, PROVIDER_SILENCE
from hq_core.records.budgets.money import ZERO
from hq_core.records.budgets.providers import Kind, Provider

TIMEOUT = httpx2.Timeout(PROVIDER_SILENCE.total_seconds(), connect=15)
PROBE_SECONDS = 20
# The clients take keys, addresses and headers from variables that start so.
VENDOR_VARIABLES = ("ANTHROPIC_", "OPENAI_", "GOOGLE_", "GEMINI_", "OPENROUTER_", "DEEPSEEK_")
KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")
# The clients insist on a key. The real one is put in as each request leaves.
PLACEHOLDER = "unset"


@cache
def trusted_certificates() -> ssl.SSLContext:
    return ssl.create_default_context()


class Connection:
    """One run's line to its provider. It follows no redirect, so the key goes nowhere else."""

    def __init__(
        self,
        provider: Provider,
        name: str,
        cache_key: str,
        transport: httpx2.AsyncBaseTransport | None = None,
    ) -> None:
        """Runs with the same `cache_key` start with the same bytes."""
        self.provider = provider
        self.bytes_received = 0
        self.charged = ZERO  # for the latest reply, if the provider states a price as routers do
        self.is_misdirected = False  # the latest answer was a redirect or a web page
        self._http = httpx2.AsyncClient(
            verify=trusted_certificates(),
            transport=transport,
            timeout=TIMEOUT,
            # A connection that the provider closed while idle would look like a dropped request.
            limits=httpx2.Limits(keepalive_expiry=4),
            event_hooks={"request": [self._sign], "response": [self._watch]},
        )
        with _without_vendor_variables():
            self.model = _OPENERS[provider.kind](provider, name, cache_key, self._http)

    async def close(self) -> None:
        await self._http.aclose()

    async def answers(self) -> bool:
        """Whether anything answers at the address. This request is free."""
        try:
            await self._http.head(self.provider.api, timeout=PROBE_SECONDS)
        except httpx2.TransportError:
            return False
        return True

    async def _sign(self, request: httpx2.Request) -> None:
        self.is_misdirected = False
        for header in KEY_HEADERS:
            request.headers.pop(header, None)
        request.headers.update({**self.provider.headers, "accept-encoding": "identity"})

    async def _watch(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        is_page = response.headers.get("content-type", "").startswith("text/html")
        self.is_misdirected = response.is_redirect or (response.is_success and is_page)
        self.charged, response.stream = ZERO, _Watched(response.stream, self)


class _Charge(BaseModel):
    cost: Decimal | None = Field(None, le=MOST_USD)


class _Event(BaseModel):
    usage: _Charge | None = None
    message: "_Event | None" = None
    response: "_Event | None" = None


class _Watched(httpx2.AsyncByteStream):
    """A reply as it passes. The clients drop a stated price, and show no sign of life."""

    def __init__(self, stream: httpx2.AsyncByteStream, connection: Connection) -> None:
        self._stream, self._connection = stream, connection

    async def __aiter__(self) -> AsyncIterator[bytes]:
        unfinished = bytearray()
        async for chunk in self._stream:
            self._connection.bytes_received += len(chunk)
            unfinished += chunk
            if b"\n" in chunk:
                *lines, unfinished = unfinished.split(b"\n")
                for line in lines:
                    if b'"cost"' in line:
                        self._read_charge(line.removeprefix(b"data:"))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()

    def _read_charge(self, data: bytearray) -> None:
        with suppress(ValidationError):
            event = _Event.model_validate_json(data)
            if (usage := (event.message or event.response or event).usage) and usage.cost:
                self._connection.charged = usage.cost


@contextmanager
def _without_vendor_variables() -> Iterator[None]:
    """Hides the vendors' variables for a while. The owner's own commands may need them later."""
    names = [name for name in os.environ if name.startswith(VENDOR_VARIABLES)]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        yield
    finally:
        os.environ.update(hidden)


# The library may add no words. Each try is reserved and settled, so no client retries either.
# That is set on the clients: as a setting it makes a client for each request, which reads the
# vendor's variables again.
_ALWAYS = ModelSettings(timeout=TIMEOUT.read or 0, framing_announcement="never")


def _messages(provider: Provider, name: str, _: str, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(
        api_key=PLACEHOLDER, base_url=provider.api, http_client=http, max_retries=0
    )
    # Marks on blocks are understood by more of the services that speak this API.
    settings = AnthropicModelSettings(
        anthropic_cache_instructions=True, anthropic_cache_messages=True
    )
    served_by = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(name, provider=served_by, settings=_ALWAYS | settings)


def _chat(provider: Provider, name: str, _: str, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.deepseek import DeepSeekProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    client = AsyncOpenAI(
        api_key=PLACEHOLDER, base_url=provider.api, http_client=http, max_retries=0
    )
    host = urlsplit(provider.api).hostname or ""
    is_openai = host.endswith((".openai.com", ".azure.com"))
    settings = _ALWAYS | ModelSettings(cache=True)
    profile = OpenAIModelProfile(
        # Other services may ignore the newer field, and then nothing would bound a reply.
        openai_chat_supports_max_completion_tokens=is_openai,
        # Without this, a stream that was cut would pass for a whole reply.
        openai_chat_streaming_requires_finish_reason=True,
    )
    if not is_openai:
        # The library passes an effort on only for models that it knows, and an owner may run any.
        profile["supports_thinking"] = True
    if host == "openrouter.ai":
        router = OpenRouterProvider(openai_client=client)
        return OpenRouterModel(name, provider=router, profile=profile, settings=settings)
    vendor = DeepSeekProvider if host == "api.deepseek.com" else OpenAIProvider
    served_by = vendor(openai_client=client)
    return OpenAIChatModel(name, provider=served_by, profile=profile, settings=settings)


def _responses(provider: Provider, name: str, cache_key: str, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    from workers.models.responses_model import ResponsesModel

    client = AsyncOpenAI(
        api_key=PLACEHOLDER, base_url=provider.api, http_client=http, max_retries=0
    )
    settings = OpenAIResponsesModelSettings(
        cache=True, openai_store=False, openai_prompt_cache_key=cache_key
    )
    if provider.is_plan:
        from workers.models.plan_model import plan_model

        return plan_model(name, client, _ALWAYS | settings)
    served_by = OpenAIProvider(openai_client=client)
    return ResponsesModel(name, provider=served_by, settings=_ALWAYS | settings)


def _gemini(provider: Provider, name: str, _: str, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.providers.google import GoogleProvider

    from workers.models.gemini_model import GeminiModel

    served_by = GoogleProvider(api_key=PLACEHOLDER, base_url=provider.api, http_client=http)
    return GeminiModel(name, provider=served_by, settings=_ALWAYS | {"max_retries": 0})


_OPENERS = {
    Kind.MESSAGES: _messages,
    Kind.CHAT: _chat,
    Kind.RESPONSES: _responses,
    Kind.GEMINI: _gemini,
}
