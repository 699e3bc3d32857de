"""What HQ puts right in Gemini's client."""

import pytest

from tests.standins.model import bash
from tests.standins.provider import Turn
from tests.standins.vendors.common import data_line

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("kind", ["gemini"])]


async def test_a_reply_that_could_be_continued_brings_no_unreserved_request(till):
    candidate = {"content": {"role": "model", "parts": [{"text": "So far"}]}}
    candidate |= {"finishReason": "CONTINUATION", "continuationToken": "bW9yZQ=="}
    usage = {"promptTokenCount": 900, "candidatesTokenCount": 4000}
    reply = data_line({"candidates": [candidate], "usageMetadata": usage})
    till.provider.turns = [Turn(response=(reply, 200, {"content-type": "text/event-stream"}))]
    assert await (await till.agent()).ask()
    (entry,) = till.entries()
    assert (len(till.provider.arrived), entry.booking, entry.output_tokens) == (1, "settled", 4000)


async def test_each_request_holds_the_whole_conversation(till):
    agent = await till.agent()
    till.provider.turns = [Turn(says=[bash(f"echo {n}")]) for n in range(3)]
    for n in range(3):
        await agent.ask(f"Step {n}.")
    first, second, third = (body["contents"] for body in till.provider.bodies)
    assert (third[: len(second)], second[: len(first)]) == (second, first)
    assert len(first) < len(second) < len(third)
    assert "Step 2." in str(third[-1])
