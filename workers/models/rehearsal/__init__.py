"""A request that never leaves the process, made once before the workers are forked.

The clients build their types at first use, which would else delay each worker's first request.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

import httpx2
from pydantic import SecretStr

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.records.budgets.providers import (
    Kind,
    Provider,
    find_provider,
    provider_name,
    wire_name,
)
from workers.base.tool import Reply, ToolSpec
from workers.models.attempt import Attempt
from workers.models.connect import Connection
from workers.models.conversation import Conversation


def rehearse(settings: Settings, models: set[str]) -> None:
    """Only the clients of these models are loaded, as each takes tens of megabytes."""
    for model in models:
        with suppress(Refused):
            kind = find_provider(settings, provider_name(model)).kind
            asyncio.run(rehearse_kind(kind, wire_name(model)))


async def rehearse_kind(kind: Kind, model: str) -> None:
    recorded = Path(__file__).with_name(f"{kind}.txt").read_bytes()

    async def stream() -> AsyncIterator[bytes]:
        yield recorded

    async def do_nothing() -> None:
        pass

    headers = {"content-type": "text/event-stream"}
    transport = httpx2.MockTransport(
        lambda _: httpx2.Response(200, headers=headers, content=stream())
    )
    provider = Provider("rehearsal", "http://rehearsal.invalid", SecretStr(""), kind)
    connection = Connection(provider, model, "", transport)
    conversation = Conversation("Hello.", [ToolSpec("tool", "A tool.", {"type": "object"})])
    conversation.tell("Hello.")
    for _ in range(2):
        attempt = Attempt(connection)
        await attempt.make(conversation, {"max_tokens": 1}, do_nothing)
        assert attempt.response, attempt.failure
        (call,) = conversation.add_response(attempt.response, None).calls
        conversation.add_result(call, Reply("Done."))
    await connection.close()
