"""The most tokens that a request's input can be: the last reported usage, plus what was appended.

A token is never less than a byte, so new text counts a token for each byte.
"""

import unicodedata
from collections import deque
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from pydantic_core import to_json

from hq_core.budgets.prices import Usage
from hq_core.errors import Refused
from workers.gateway.request import Json, ModelRequest, Piece, check_tool, unbounded

IMAGE_TOKENS = 6_400  # a provider scales a picture down to fewer
PREAMBLE_TOKENS = 1_000  # what the provider adds of its own, such as how to call tools
TURN_TOKENS = 100
USUAL_BYTES_A_TOKEN = 3
USUAL_PDF_TOKENS = 20_000
REMEMBERED = 4  # the conversation itself, and side requests such as a page's summary

_ROLES = ("system", "user", "assistant")
_PLAIN = ("text", "thinking", "redacted_thinking", "tool_use", "tool_removal", "search_result")


@dataclass(slots=True)
class Weight:
    text: int = 0
    images: int = 0
    pdfs: int = 0

    def __add__(self, other: "Weight") -> "Weight":
        return Weight(self.text + other.text, self.images + other.images, self.pdfs + other.pdfs)

    def __sub__(self, other: "Weight") -> "Weight":
        return Weight(self.text - other.text, self.images - other.images, self.pdfs - other.pdfs)

    def most(self, window: int) -> int:
        """A small PDF can unpack into any amount of text, so only the window bounds it."""
        return self.text + self.images * IMAGE_TOKENS + (window if self.pdfs else 0)

    def likely(self) -> int:
        pictures = self.images * IMAGE_TOKENS // 2
        return self.text // USUAL_BYTES_A_TOKEN + pictures + self.pdfs * USUAL_PDF_TOKENS


@dataclass(frozen=True)
class Size:
    most: int
    likely: int
    pieces: list[Piece]
    totals: list[Weight]  # of the first n pieces


class Sizes:
    """Remembers what the provider counted for one run's recent requests."""

    def __init__(self) -> None:
        self._counted: deque[tuple[Size, Usage]] = deque(maxlen=REMEMBERED)

    def measure(self, request: ModelRequest, window: int) -> Size:
        pieces = request.pieces
        shared, known, usage = max(
            ((_shared(pieces, size.pieces), size, usage) for size, usage in self._counted),
            key=lambda match: match[0],
            default=(0, None, Usage()),
        )
        *totals, start = known.totals[: shared + 1] if known else [Weight()]
        tools = request.body.get("tools")
        try:
            totals += accumulate((_weigh(p, tools) for p in pieces[shared:]), initial=start)
        except (TypeError, KeyError, AttributeError):
            raise Refused("A content block is not as the Messages API defines it.") from None
        whole, new = totals[-1], totals[-1] - start
        most, likely = PREAMBLE_TOKENS + whole.most(window), whole.likely()
        # The last reply comes back with its thinking, which a provider may have shown in brief.
        continued = usage.context + usage.output + TURN_TOKENS + new.most(window)
        if known and shared == len(known.pieces):
            most, likely = continued, usage.context + new.likely()
        elif known:
            most = min(most, PREAMBLE_TOKENS + continued)
            likely = min(likely, usage.context + new.likely())
        return Size(min(most, window) if whole.pdfs else most, likely, pieces, totals)

    def learn(self, size: Size, usage: Usage) -> None:
        for earlier in list(self._counted):
            if _shared(size.pieces, earlier[0].pieces) == len(earlier[0].pieces):
                self._counted.remove(earlier)
        self._counted.append((size, usage))


def _shared(ours: list[Piece], theirs: list[Piece]) -> int:
    if ours[: len(theirs)] == theirs:
        return len(theirs)
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((n for n, (one, other) in pairs if one != other), len(ours))


def _weigh(piece: Piece, tools: Any) -> Weight:
    role, value = piece
    return _block(value, tools) if role in _ROLES else _text(value)


def _block(block: Json, tools: Any) -> Weight:
    kind = block["type"]
    if kind in _PLAIN:
        return _text(block)
    if kind == "tool_result":
        return _holder(block, tools)
    if kind in ("tool_reference", "tool_addition"):
        named = block.get("tool", block)
        if named["type"] != "tool_reference":
            check_tool(named["definition"])
        return _text(block) + _text(tools)  # it brings a deferred tool's text in
    if kind not in ("image", "document"):
        raise unbounded(f"a {kind} block")
    source, around = block["source"], _text(block | {"source": None})
    match kind, source["type"]:
        case "image", "base64":
            return around + Weight(images=1)
        case "document", "base64":
            return around + Weight(pdfs=1)
        case "document", "text":
            return _text(block)
        case "document", "content":
            return around + _holder(source, tools)
    raise unbounded(f"a {kind} by {source['type']}")


def _holder(block: Json, tools: Any) -> Weight:
    if not isinstance(inner := block.get("content"), list):
        return _text(block)
    return sum((_block(each, tools) for each in inner), _text(block | {"content": None}))


def _text(value: Any) -> Weight:
    encoded = to_json(value)
    if encoded.isascii():
        return Weight(len(encoded))
    # Some tokenizers normalise first, and one ligature can become a whole phrase.
    return Weight(max(len(encoded), len(unicodedata.normalize("NFKC", encoded.decode()).encode())))
