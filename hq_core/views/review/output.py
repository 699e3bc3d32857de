"""A command's output as HTML, in the colours that a terminal would give it."""

import re
from functools import lru_cache

from markupsafe import Markup, escape
from rich.ansi import AnsiDecoder
from rich.color import ColorSystem
from rich.style import Style
from rich.text import Text

from hq_core.base.plain_text import ending, printable

SHOWN_CHARACTERS = 20_000
# Titles and links, and codes too long to be colours. The decoder is slow or fails on broken ones.
_NO_COLOUR = re.compile(r"\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[[0-9;]{100,}m")


@lru_cache(maxsize=32)
def output_html(output: str) -> Markup:
    text = _NO_COLOUR.sub("", ending(output, SHOWN_CHARACTERS))
    # Of a line that a progress bar wrote over and over, the decoder keeps what follows the last \r.
    lines = re.split(r"\r*\n", text.rstrip("\r\n"))
    return Markup("\n").join(map(_line, map(AnsiDecoder().decode_line, lines)))


def _line(line: Text) -> Markup:
    parts: list[str] = []
    text, done = printable(line.plain), 0
    for start, end, style in line.spans:
        if isinstance(style, Style) and (names := _classes(style)):
            span = Markup('<span class="{}">{}</span>').format(names, text[start:end])
            parts += [escape(text[done:start]), span]
            done = end
    return Markup().join([*parts, text[done:]])


def _classes(style: Style) -> str:
    """Any colour becomes the nearest of eight, which review.css makes readable on either paper."""
    colour = style.bgcolor or style.color
    number = colour.downgrade(ColorSystem.STANDARD).number if colour else None
    names = {f"ansi-{(number or 0) % 8}": number is not None, "bold": style.bold, "dim": style.dim}
    return " ".join(name for name, applies in names.items() if applies)
