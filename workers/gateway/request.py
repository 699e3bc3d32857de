"""A model request, taken apart. Only what is known to have a bounded cost is let through."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json

from hq_core.errors import Refused
from hq_core.plain_text import one_line

Json = dict[str, Any]
# A role, or the name of a setting, with one block or the setting's value.
Piece = tuple[str, Any]

SHAPING_THE_INPUT = (
    "tools", "tool_choice", "system", "thinking", "output_config", "output_format",
    "context_management",
)  # fmt: skip
FIELDS = {
    *SHAPING_THE_INPUT, "model", "messages", "max_tokens", "stream", "metadata", "temperature",
    "top_p", "top_k", "stop_sequences", "cache_control",
}  # fmt: skip
LOWERED = ("max_tokens", "thinking")
SMALLEST_THINKING = 1024


@dataclass(frozen=True)
class ModelRequest:
    body: Json
    pieces: list[Piece]
    fixed: bytes  # the body as JSON, without the two fields that the gateway may lower
    hour_cache: bool  # whether it asks for the cache that lasts longer and costs more

    @property
    def max_tokens(self) -> int:
        asked = self.body.get("max_tokens")
        if type(asked) is not int or asked < 1:
            raise Refused("max_tokens must be a whole number above zero.")
        return asked

    def encoded(self, max_tokens: int) -> bytes:
        """Written anew, so the provider reads exactly what was checked."""
        lowered: Json = {"max_tokens": max_tokens}
        if thinking := self.body.get("thinking") or {}:
            lowered["thinking"] = thinking
        # Another thinking budget misses the cache, so it changes only when it no longer fits.
        if max_tokens < self.max_tokens and thinking.get("budget_tokens", 0) >= max_tokens:
            budget = max(SMALLEST_THINKING, max_tokens // 2)
            lowered["thinking"] = thinking | {"budget_tokens": budget}
        return b",".join((memoryview(self.fixed)[:-1], to_json(lowered)[1:]))

    def encoded_for_counting(self) -> bytes:
        counted = ("model", "messages", *SHAPING_THE_INPUT)
        return to_json({name: self.body[name] for name in counted if name in self.body})


def parse_request(raw: bytes, model: str) -> ModelRequest:
    try:
        body = from_json(raw, allow_inf_nan=False, cache_strings="keys")
        _check_settings(body, model)
        fixed = to_json({name: body[name] for name in body if name not in LOWERED})
        # Inside a string the quotes would be escaped.
        return ModelRequest(body, _pieces(body), fixed, b'"ttl":"1h"' in fixed)
    except (ValueError, TypeError, KeyError, AttributeError) as wrong:
        raise Refused(f"This is not a Messages API request ({one_line(repr(wrong))}).") from None


def unbounded(what: object) -> Refused:
    return Refused(f"HQ cannot bound the cost of {one_line(str(what), 80)}: leave it out.")


def check_tool(tool: Json) -> None:
    """A tool with a type of its own runs at the provider."""
    if tool.get("type") not in (None, "custom"):
        raise unbounded(f"the tool {tool['type']}")


def _check_settings(body: Json, model: str) -> None:
    if unknown := body.keys() - FIELDS:
        raise unbounded(min(unknown))
    if body["model"] != model:
        raise Refused(f"This run's model is {model}, and it may call no other.")
    for tool in body.get("tools") or ():
        check_tool(tool)
    for edit in (body.get("context_management") or {}).get("edits", ()):
        if not edit["type"].startswith("clear_"):
            raise unbounded(edit["type"])
    if type((body.get("thinking") or {}).get("budget_tokens", 0)) is not int:
        raise Refused("thinking.budget_tokens must be a whole number.")


def _pieces(body: Json) -> list[Piece]:
    """In the order of reading. The cache mark moves from turn to turn, and counts for nothing."""
    pieces: list[Piece] = [(name, body.get(name)) for name in SHAPING_THE_INPUT if name != "system"]
    for message in ({"role": "system", "content": body.get("system") or ()}, *body["messages"]):
        role, content = message["role"], message["content"]
        if role not in ("system", "user", "assistant"):
            raise ValueError("unknown role")
        if len(message) > 2:
            others = {name: message[name] for name in message.keys() - {"role", "content"}}
            if unknown := others.keys() - {"output_config", "cache_control"}:
                raise unbounded(min(unknown))
            pieces.append(("output_config", others))
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if "cache_control" in block:
                block = {name: value for name, value in block.items() if name != "cache_control"}
            pieces.append((role, block))
    return pieces
