"""Fitting people's and models' text into a line or a terminal, as text."""

import re

# Control characters drive a terminal, and direction overrides can disguise a line.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def uncoloured(output: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", output)


def one_line(text: str, length: int = 200) -> str:
    return clipped(printable(" ".join(text[: length * 10].split())), length)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def ending(text: str, length: int) -> str:
    """Returns the end of a long output, where a failing command says why."""
    return text if len(text) <= length else "…" + text[1 - length :]
