"""Anthropic's Messages API."""

import re

from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming

from tests.standins.vendors import common
from tests.standins.vendors.common import RETRY_SECONDS, Failure, Request
from tests.standins.vendors.shapes import check_shape, require

MODEL = "claude-sonnet-5-5"
PATH = "/v1/messages"
KEY_HEADER = "x-api-key"
STOPS = {"end": "end_turn", "calls": "tool_use", "max_tokens": "max_tokens", "refusal": "refusal"}

_INVALID = {"type": "invalid_request_error"}
FAILURES = {
    "rate_limit": Failure(
        429,
        "This request would exceed the rate limit for your organization.",
        {"type": "rate_limit_error"},
        {"retry-after": str(RETRY_SECONDS)},
    ),
    "overloaded": Failure(529, "Overloaded", {"type": "overloaded_error"}),
    "invalid": Failure(400, "messages.0: unexpected value", _INVALID),
    "too_long": Failure(400, "prompt is too long: 210000 tokens > 200000 maximum", _INVALID),
    "bad_key": Failure(401, "invalid x-api-key", {"type": "authentication_error"}),
    "no_credit": Failure(
        400, "Your credit balance is too low to access the Anthropic API.", _INVALID
    ),
    "workspace": Failure(
        400,
        "anthropic-workspace-id is required when authenticating with an identity-linked API key",
        _INVALID,
    ),
    "missing_model": Failure(404, f"model: {MODEL}", {"type": "not_found_error"}),
    "hold": Failure(400, "This organization has been disabled.", _INVALID),
}


def read(body):
    check_shape(body, MessageCreateParamsStreaming)
    budget = body.get("thinking", {}).get("budget_tokens")
    require(budget is None or 1024 <= budget < body["max_tokens"], "thinking.budget_tokens")
    tools, system = body.get("tools", []), _blocks(body.get("system", []))
    require(all(re.fullmatch(r"[\w-]{1,128}", tool["name"]) for tool in tools), "a tool's name")
    messages, marked = [], [*tools, *system, {"thinking": body.get("thinking")}]
    for message in body["messages"]:
        blocks = _blocks(message["content"])
        require(blocks, "all messages must have non-empty content")
        require(all(b["text"].strip() for b in blocks if b["type"] == "text"), "an empty text")
        require(blocks[-1]["type"] != "thinking", "A message's final block cannot be thinking.")
        common.add_blocks(messages, message["role"], blocks)
        marked += [block | {"role": message["role"]} for block in blocks]
    breakpoints = [number for number, piece in enumerate(marked, 1) if piece.get("cache_control")]
    breakpoints += [len(marked)] if body.get("cache_control") else []
    require(len(breakpoints) <= 4, "A maximum of 4 blocks with cache_control may be provided.")
    pieces = [piece | {"cache_control": None} for piece in marked]
    said = "\n".join(block["text"] for block in system)
    return Request(body["model"], said, tools, messages, body["max_tokens"], pieces, breakpoints)


def error_body(failure):
    return {"type": "error", "error": failure.fields | {"message": failure.message}}


def events(reply):
    yield _start(reply)
    for index, block in enumerate(reply.blocks):
        if block["type"] == "text":
            empty = common.text("")
            deltas = [{"type": "text_delta", "text": half} for half in common.halves(block["text"])]
        elif block["type"] == "thinking":
            empty = common.thinking("", "")
            deltas = [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        else:
            empty, parts = block | {"input": {}}, common.halves(common.arguments_text(block))
            deltas = [{"type": "input_json_delta", "partial_json": part} for part in parts]
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": reply.tokens.output}
    yield {"type": "message_delta", "delta": {"stop_reason": STOPS[reply.stop]}, "usage": usage}
    yield {"type": "message_stop"}


def lines(reply):
    return [common.named_line(event) for event in events(reply)]


def failed_lines(reply, failure):
    """The stream, and the tokens that it reports."""
    reported = common.Tokens(**vars(reply.tokens) | {"output": 1})
    return [common.named_line(event) for event in (_start(reply), error_body(failure))], reported


def _start(reply):
    usage = {
        "input_tokens": reply.tokens.input,
        "cache_read_input_tokens": reply.tokens.cache_read,
        "cache_creation_input_tokens": reply.tokens.cache_write,
        "output_tokens": 1,
    }
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": reply.model}
    return {"type": "message_start", "message": message | {"content": [], "usage": usage}}


def _blocks(content):
    return [common.text(content)] if isinstance(content, str) else content
