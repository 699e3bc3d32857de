"""Chat Completions, with OpenAI's types and faults, and thinking as DeepSeek and vLLM send it."""

import json
import re

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from tests.standins.vendors import common
from tests.standins.vendors.common import RETRY_SECONDS, Failure, Request
from tests.standins.vendors.shapes import Invalid, check_shape, require

MODEL = "qwen3-coder"
PATH = "/v1/chat/completions"
KEY_HEADER = "authorization"
STOPS = {"end": "stop", "calls": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}


def _invalid(code):
    return {"type": "invalid_request_error", "code": code}


FAILURES = {
    "rate_limit": Failure(
        429,
        "Rate limit reached on tokens per min (TPM). You can increase your rate limit by adding a "
        "payment method at https://platform.openai.com/account/billing.",
        {"type": "tokens", "code": "rate_limit_exceeded"},
        {"retry-after": str(RETRY_SECONDS)},
    ),
    "overloaded": Failure(
        503,
        "The server had an error while processing your request.",
        {"type": "server_error", "code": "server_error"},
    ),
    "invalid": Failure(400, "Invalid value for 'messages[0]'.", _invalid("invalid_value")),
    "too_long": Failure(
        400,
        "Input tokens exceed the configured limit of 272000 tokens.",
        _invalid("context_length_exceeded"),
    ),
    "bad_key": Failure(401, "Incorrect API key provided.", _invalid("invalid_api_key")),
    "no_credit": Failure(
        429,
        "You exceeded your current quota, please check your plan and billing details.",
        {"type": "insufficient_quota", "code": "insufficient_quota"},
    ),
    "workspace": Failure(
        400,
        "Your organization must be verified to stream this model.",
        _invalid("unsupported_value"),
    ),
    "missing_model": Failure(
        404,
        "The model `x` does not exist or you do not have access to it.",
        _invalid("model_not_found"),
    ),
    "hold": Failure(
        429,
        "Your account is not active, please check your billing details on our website.",
        {"type": "billing_not_active", "code": "billing_not_active"},
    ),
}


def read(body):
    # OpenAI's types lack the field in which other services want the model's thinking back.
    plain = [{k: v for k, v in m.items() if k != "reasoning_content"} for m in body["messages"]]
    check_shape(body | {"messages": plain}, CompletionCreateParamsStreaming)
    tools = [tool["function"] for tool in body.get("tools", [])]
    require(all(re.fullmatch(r"[\w-]{1,64}", tool["name"]) for tool in tools), "a tool's name")
    system, messages = "", []
    for number, message in enumerate(body["messages"]):
        blocks = _blocks(message.get("content") or [])
        match message["role"]:
            case "system" | "developer":
                require(number == 0, "Many templates drop a system message that is not the first.")
                system = "\n".join(block["text"] for block in blocks)
            case "tool":
                common.add_blocks(
                    messages, "user", [common.result(message["tool_call_id"], blocks)]
                )
            case "user":
                common.add_blocks(messages, "user", blocks)
            case _:
                calls = [_call(each) for each in message.get("tool_calls", [])]
                require(blocks or calls, "An assistant's message needs content or tool_calls.")
                thought = message.get("reasoning_content")
                thoughts = [common.thinking(thought, None)] if thought else []
                common.add_blocks(messages, "assistant", thoughts + blocks + calls)
    limit = body.get("max_completion_tokens") or body.get("max_tokens")
    wants_usage = body.get("stream_options", {}).get("include_usage", False)
    pieces = [tools, *body["messages"]]
    return Request(body["model"], system, tools, messages, limit, pieces, None, wants_usage)


def error_body(failure):
    return {"error": failure.fields | {"message": failure.message, "param": None}}


def events(reply):
    yield _chunk(reply, {"role": "assistant", "content": ""})
    calls = [block for block in reply.blocks if block["type"] == "tool_use"]
    for block in reply.blocks:
        if block["type"] == "text":
            yield from (_chunk(reply, {"content": half}) for half in common.halves(block["text"]))
        elif block["type"] == "thinking":
            yield _chunk(reply, {"reasoning_content": block["thinking"]})
        else:
            which, function = (
                {"index": calls.index(block)},
                {"name": block["name"], "arguments": ""},
            )
            opening = which | {"id": block["id"], "type": "function", "function": function}
            yield _chunk(reply, {"tool_calls": [opening]})
            for half in common.halves(common.arguments_text(block)):
                yield _chunk(reply, {"tool_calls": [which | {"function": {"arguments": half}}]})
    yield _chunk(reply, {}, STOPS[reply.stop])
    if reply.wants_usage:
        tokens = reply.tokens
        usage = {
            "prompt_tokens": tokens.context,
            "completion_tokens": tokens.output,
            "total_tokens": tokens.context + tokens.output,
            "prompt_tokens_details": {
                "cached_tokens": tokens.cache_read,
                "cache_write_tokens": tokens.cache_write,
            },
            "completion_tokens_details": {"reasoning_tokens": tokens.reasoning},
        }
        yield _chunk(reply, {}) | {"choices": [], "usage": usage}


def lines(reply):
    *most, last = map(common.data_line, events(reply))
    return [*most, last + "data: [DONE]\n\n"]


def failed_lines(reply, failure):
    opening = next(events(reply))
    return [common.data_line(opening), common.data_line(error_body(failure))], common.Tokens()


def _chunk(reply, delta, stop=None):
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1_800_000_000}
    choice = {"index": 0, "delta": delta, "finish_reason": stop}
    return head | {"model": reply.model, "choices": [choice]}


def _blocks(content):
    if isinstance(content, str):
        return [common.text(content)]
    return [
        common.picture(part["image_url"]["url"].partition(";base64,")[2])
        if part["type"] == "image_url"
        else part
        for part in content
    ]


def _call(sent):
    """llama.cpp and vLLM parse the arguments of earlier calls to fill their templates."""
    try:
        arguments = json.loads(sent["function"]["arguments"])
    except ValueError:
        raise Invalid("Failed to parse tool call arguments as JSON.") from None
    require(isinstance(arguments, dict), "A call's arguments must be an object.")
    return common.call(sent["id"], sent["function"]["name"], arguments)
