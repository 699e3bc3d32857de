"""The stand-ins answer in their vendors' own types, and do refuse what they should."""

import copy

import httpx
import pytest
from anthropic.types.beta import BetaRawMessageStreamEvent
from google.genai.types import GenerateContentResponse
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from tests.standins.model import bash
from tests.standins.provider import Turn
from tests.standins.vendors import common

pytestmark = pytest.mark.anyio

EVENTS = {
    "messages": BetaRawMessageStreamEvent,
    "chat": ChatCompletionChunk,
    "responses": ResponseStreamEvent,
    "gemini": GenerateContentResponse,
}


async def test_a_reply_fits_the_vendors_own_types(till, kind):
    blocks = [common.thinking("Hm.", "signed"), common.text("So."), common.call("1", "Bash", {})]
    event = TypeAdapter(EVENTS[kind])
    for stop in ("calls", "max_tokens", "refusal"):
        reply = common.Reply("model", blocks, common.Tokens(1, 2, 3, 4), stop)
        assert [event.validate_json(to_json(each)) for each in till.provider.vendor.events(reply)]


async def test_a_request_that_breaks_a_vendors_rule_is_refused(till, kind):
    agent, provider = await till.agent(), till.provider
    provider.turns = [Turn(says=[bash("true"), bash("false")])]
    await agent.ask()
    await agent.ask()
    good = provider.bodies[-1]
    name = {"responses": "input", "gemini": "contents"}.get(kind, "messages")

    odd_field, lost_result = copy.deepcopy(good), copy.deepcopy(good)
    odd_field[name][-1]["mood"] = "odd"
    last = lost_result[name][-1]
    {"messages": last.get("content"), "gemini": last.get("parts")}.get(
        kind, lost_result[name]
    ).pop()
    # The first puts another signature in its place, and the second does so in base64.
    signature = provider.requests[-1].messages[1]["content"][0]["signature"] or "I think"
    forged = to_json(good).replace(signature.encode(), b"forged")
    forged = forged.replace(b'"thoughtSignature":"', b'"thoughtSignature":"AAAA')

    def status_of(body):
        key = {provider.vendor.KEY_HEADER: provider.key}
        address = provider.url + provider.vendor.PATH
        return httpx.post(address, json=body, headers=key, trust_env=False).status_code

    bodies = (good, odd_field, lost_result, from_json(forged))
    assert [status_of(body) for body in bodies] == [200, 400, 400, 400]
    assert len(provider.violations) == 3
    provider.violations.clear()
