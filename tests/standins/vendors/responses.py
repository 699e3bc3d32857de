"""OpenAI's Responses API."""

import re

from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from tests.standins.vendors import chat, common
from tests.standins.vendors.common import Failure, Request
from tests.standins.vendors.shapes import check_shape, require

MODEL = "gpt-5.4"
PATH = "/v1/responses"
KEY_HEADER = "authorization"
UNFINISHED = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}

# These come inside a stream that has begun with a 200.
FAILURES = chat.FAILURES | {
    "too_long": Failure(
        200,
        "Your input exceeds the context window of this model.",
        chat.FAILURES["too_long"].fields,
    ),
    "no_credit": Failure(**vars(chat.FAILURES["no_credit"]) | {"status": 200}),
}
error_body = chat.error_body


def read(body):
    check_shape(body, ResponseCreateParamsStreaming)
    require(body.get("max_output_tokens", 16) >= 16, "max_output_tokens is below the minimum.")
    tools, items = body.get("tools", []), body["input"]
    require(all(re.fullmatch(r"[\w-]{1,64}", tool["name"]) for tool in tools), "a tool's name")
    system, messages = [body.get("instructions") or ""], []
    for item, following in zip(items, [*items[1:], {}], strict=True):
        match item.get("type", "message"):
            case "reasoning":
                require(
                    following.get("type") in ("function_call", "message", "reasoning"),
                    "Item of type 'reasoning' was provided without its required following item.",
                )
                summary = "".join(part["text"] for part in item["summary"])
                thought = common.thinking(summary, item.get("encrypted_content"))
                common.add_blocks(messages, "assistant", [thought])
            case "function_call":
                made = common.call(item["call_id"], item["name"], item["arguments"])
                common.add_blocks(messages, "assistant", [made])
            case "function_call_output":
                answer = common.result(item["call_id"], _blocks(item["output"]))
                common.add_blocks(messages, "user", [answer])
            case _ if item["role"] in ("system", "developer"):
                system += [block["text"] for block in _blocks(item["content"])]
            case _:
                common.add_blocks(messages, item["role"], _blocks(item["content"]))
    pieces = [tools, body.get("instructions"), body.get("reasoning"), *items]
    limit = body.get("max_output_tokens")
    return Request(body["model"], "\n".join(system), tools, messages, limit, pieces)


def events(reply):
    return _numbered(_events(reply))


def lines(reply):
    return [common.named_line(event) for event in events(reply)]


def failed_lines(reply, failure):
    error = {"code": failure.fields["code"], "message": failure.message}
    failed = [
        {"type": "response.created", "response": _response(reply, "in_progress")},
        {"type": "error"} | error_body(failure),
        {"type": "response.failed", "response": _response(reply, "failed", error=error)},
    ]
    return [common.named_line(event) for event in _numbered(failed)], common.Tokens()


def _events(reply):
    yield {"type": "response.created", "response": _response(reply, "in_progress")}
    items = []
    for index, block in enumerate(reply.blocks):
        empty, item, delta, words = _item(block)
        items.append(item)
        at = {"output_index": index}
        yield at | {"type": "response.output_item.added", "item": item | empty}
        for half in common.halves(words):
            yield at | delta | {"item_id": item["id"], "delta": half}
        yield at | {"type": "response.output_item.done", "item": item}
    tokens = reply.tokens
    usage = {
        "input_tokens": tokens.context,
        "input_tokens_details": {
            "cached_tokens": tokens.cache_read,
            "cache_write_tokens": tokens.cache_write,
        },
        "output_tokens": tokens.output,
        "output_tokens_details": {"reasoning_tokens": tokens.reasoning},
        "total_tokens": tokens.context + tokens.output,
    }
    details = {"reason": UNFINISHED[reply.stop]} if reply.stop in UNFINISHED else None
    status = "incomplete" if details else "completed"
    whole = _response(reply, status, output=items, usage=usage, incomplete_details=details)
    yield {"type": f"response.{status}", "response": whole}


def _item(block):
    """What is empty as the item begins, the whole item, its kind of delta, and the deltas' text."""
    if block["type"] == "text":
        part = {"type": "output_text", "text": block["text"], "annotations": []}
        item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
        delta = {"type": "response.output_text.delta", "content_index": 0, "logprobs": []}
        return {"content": []}, item | {"content": [part]}, delta, block["text"]
    if block["type"] == "thinking":
        item = {
            "type": "reasoning",
            "id": f"rs_{block['signature'][:16]}",
            "summary": [{"type": "summary_text", "text": block["thinking"]}],
            "encrypted_content": block["signature"],
        }
        delta = {"type": "response.reasoning_summary_text.delta", "summary_index": 0}
        return {"summary": [], "encrypted_content": None}, item, delta, block["thinking"]
    arguments = common.arguments_text(block)
    item = {"type": "function_call", "id": f"fc_{block['id']}", "call_id": block["id"]}
    item |= {"name": block["name"], "arguments": arguments}
    return {"arguments": ""}, item, {"type": "response.function_call_arguments.delta"}, arguments


def _response(reply, status, **more):
    head = {"id": "resp_1", "object": "response", "created_at": 1_800_000_000, "model": reply.model}
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    return head | settings | {"status": status, "output": []} | more


def _numbered(events):
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def _blocks(content):
    if isinstance(content, str):
        return [common.text(content)]
    return [
        common.picture(part["image_url"].partition(";base64,")[2])
        if part["type"] == "input_image"
        else common.text(part["text"])
        for part in content
    ]
