"""Google's Gemini API."""

import base64

from google.genai import types
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from tests.standins.vendors import common
from tests.standins.vendors.common import RETRY_SECONDS, Failure, Request
from tests.standins.vendors.shapes import Invalid, require

MODEL = "gemini-3.1-pro-preview"
PATH = f"/v1beta/models/{MODEL}:streamGenerateContent"
KEY_HEADER = "x-goog-api-key"
STOPS = {"end": "STOP", "calls": "STOP", "max_tokens": "MAX_TOKENS", "refusal": "SAFETY"}


def _status(name, kind=None, **detail):
    details = [{"@type": f"type.googleapis.com/google.rpc.{kind}"} | detail] if kind else []
    return {"status": name, "details": details}


FAILURES = {
    # A limit for the minute has the very words of OpenAI's empty account, and no header.
    "rate_limit": Failure(
        429,
        "You exceeded your current quota, please check your plan and billing details.",
        _status("RESOURCE_EXHAUSTED", "RetryInfo", retryDelay=f"{RETRY_SECONDS}s"),
    ),
    "overloaded": Failure(503, "The model is overloaded.", _status("UNAVAILABLE")),
    "invalid": Failure(400, "Request contains an invalid argument.", _status("INVALID_ARGUMENT")),
    "too_long": Failure(
        400,
        "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).",
        _status("INVALID_ARGUMENT"),
    ),
    "bad_key": Failure(
        400,
        "API key not valid. Please pass a valid API key.",
        _status("INVALID_ARGUMENT", "ErrorInfo", reason="API_KEY_INVALID"),
    ),
    "no_credit": Failure(
        429, "Your prepayment credits are depleted.", _status("RESOURCE_EXHAUSTED")
    ),
    "workspace": Failure(
        400, "User location is not supported for the API use.", _status("FAILED_PRECONDITION")
    ),
    "missing_model": Failure(
        404, f"models/{MODEL} is not found for API version v1beta.", _status("NOT_FOUND")
    ),
    "hold": Failure(
        403,
        "Permission denied: Consumer 'api_key:{key}' has been suspended.",
        _status("PERMISSION_DENIED", "ErrorInfo", reason="CONSUMER_SUSPENDED"),
    ),
}


class Body(BaseModel, extra="forbid"):
    """Google's own types refuse a field that they do not know."""

    contents: list[types.Content]
    systemInstruction: types.Content = types.Content(parts=[])
    tools: list[types.Tool] = []
    toolConfig: types.ToolConfig | None = None
    generationConfig: types.GenerationConfig = types.GenerationConfig()


def read(body):
    try:
        sent = Body.model_validate_json(to_json(body))
    except ValidationError as error:
        raise Invalid(str(error)) from None
    messages, asked = [], 0
    for content in sent.contents:
        require(content.role in ("user", "model"), "Please use a valid role: user, model.")
        require(content.parts, "contents.parts must not be empty.")
        answered = sum(part.function_response is not None for part in content.parts)
        require(answered == asked, "The function response parts must equal the function calls.")
        calls = [part for part in content.parts if part.function_call]
        require(not calls or calls[0].thought_signature, "Function call is missing a signature.")
        asked = len(calls)
        blocks = [block for part in content.parts for block in _blocks(part)]
        common.add_blocks(messages, "user" if content.role == "user" else "assistant", blocks)
    tools = [each.model_dump() for tool in sent.tools for each in tool.function_declarations]
    system = "\n".join(part.text for part in sent.systemInstruction.parts)
    pieces = [body.get("tools"), system, *body["contents"]]
    return Request(MODEL, system, tools, messages, sent.generationConfig.max_output_tokens, pieces)


def error_body(failure):
    return {"error": failure.fields | {"code": failure.status, "message": failure.message}}


def events(reply):
    """Gemini sends a call whole or not at all, and puts the signature on the first."""
    signature, stop = {}, STOPS[reply.stop]
    for block in reply.blocks:
        if block["type"] == "text":
            yield from (_chunk(reply, [{"text": half}]) for half in common.halves(block["text"]))
        elif block["type"] == "thinking":
            signature = {"thoughtSignature": base64.b64encode(block["signature"].encode()).decode()}
            yield _chunk(reply, [{"text": block["thinking"], "thought": True}])
        elif isinstance(block["input"], dict):
            made = {"id": block["id"], "name": block["name"], "args": block["input"]}
            yield _chunk(reply, [{"functionCall": made} | signature])
            signature = {}
        elif reply.stop == "calls":
            stop = "MALFORMED_FUNCTION_CALL"
    last, tokens = _chunk(reply, [{"text": ""} | signature]), reply.tokens
    last["candidates"][0]["finishReason"] = stop
    last["usageMetadata"] = {
        "promptTokenCount": tokens.context,
        "cachedContentTokenCount": tokens.cache_read,
        "candidatesTokenCount": tokens.output - tokens.reasoning,
        "thoughtsTokenCount": tokens.reasoning,
        "totalTokenCount": tokens.context + tokens.output,
    }
    yield last


def lines(reply):
    return [common.data_line(event) for event in events(reply)]


def failed_lines(reply, failure):
    return [common.data_line(error_body(failure))], common.Tokens()


def _chunk(reply, parts):
    candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
    so_far = {"promptTokenCount": reply.tokens.context, "totalTokenCount": reply.tokens.context}
    head = {"modelVersion": reply.model, "responseId": "reply-1"}
    return head | {"candidates": [candidate], "usageMetadata": so_far}


def _blocks(part):
    if part.thought_signature:
        yield common.thinking(None, part.thought_signature.decode(errors="replace"))
    if made := part.function_call:
        yield common.call(made.id, made.name, made.args)
    elif answer := part.function_response:
        content = [common.text(str(value)) for value in answer.response.values()]
        content += [_picture(each.inline_data) for each in answer.parts or []]
        yield common.result(answer.id, content)
    elif part.inline_data:
        yield _picture(part.inline_data)
    elif not part.thought:
        yield common.text(part.text)


def _picture(blob):
    return common.picture(base64.b64encode(blob.data).decode())
