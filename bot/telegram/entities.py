"""Text as Telegram takes it: in pieces, with entities and never markup, so it stays text."""

import re
from dataclasses import dataclass, field

import pyromark
from aiogram.types import MessageEntity
from telegramify_markdown import convert, split_entities
from telegramify_markdown.config import RenderConfig
from telegramify_markdown.converter import STANDARD_OPTIONS

TEXT_UNITS = 4096
CAPTION_UNITS = 1024

# The converter would drop `<int>` as HTML, and take `a || b`, `$5` and `2*3*4` for markup.
_MEANT_AS_TEXT = re.compile(rb"(?<!\\)(<(?!https?://)|\|(?=\|)|\$|(?<=\d)\*(?=\d)|\[(?=\^))")
_OPENS = re.compile(r"(https?://|mailto:)", re.IGNORECASE)

_STYLE = RenderConfig.isolated()
_STYLE.markdown_symbol.unordered_list_item = "•"
for _level in range(1, 5):
    setattr(_STYLE.markdown_symbol, f"heading_level_{_level}", "")


@dataclass(frozen=True)
class Piece:
    text: str
    entities: list[MessageEntity] = field(default_factory=list)


def pieces_of(text: str, is_markdown: bool, units: int = TEXT_UNITS) -> list[Piece]:
    shown, entities = (
        convert(_escaped(text), latex_escape=False, config=_STYLE) if is_markdown else (text, [])
    )
    # Telegram refuses a whole message over one link that it cannot open.
    entities = [each for each in entities if each.url is None or _OPENS.match(each.url)]
    return [
        Piece(part, [MessageEntity(**each.to_dict()) for each in marks])
        for part, marks in split_entities(shown if shown.strip() else text, entities, units)
    ]


def _escaped(markdown: str) -> str:
    source, result, done = markdown.encode(), b"", 0
    for event, span in pyromark.events_with_range(markdown, options=STANDARD_OPTIONS):
        if isinstance(event, dict) and ("Code" in event or "CodeBlock" in str(event.get("Start"))):
            result += _MEANT_AS_TEXT.sub(rb"\\\1", source[done : span["start"]])
            result, done = result + source[span["start"] : span["end"]], span["end"]
    return (result + _MEANT_AS_TEXT.sub(rb"\\\1", source[done:])).decode()
