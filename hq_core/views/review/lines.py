"""One file's hunks as HTML: numbered lines, with colours and the changed words marked."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from markupsafe import Markup

from hq_core.base.limits import COLOURED_FILE_CHARACTERS, REVIEW_FILE_LINES, REVIEW_LINE_CHARACTERS
from hq_core.base.plain_text import clipped, printable
from hq_core.views.review.changed_words import Spans, pair_lines
from hq_core.views.review.syntax import Pieces, coloured, plain

_KINDS = {"+": "added", "-": "removed", " ": "same"}
_STARTS = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_REPLACED = re.compile(r"(-+)\\?(\++)")


def is_too_long(hunks: str) -> bool:
    lines = hunks.split("\n", REVIEW_FILE_LINES)
    return len(lines) > REVIEW_FILE_LINES or max(map(len, lines)) > REVIEW_LINE_CHARACTERS


def lines_html(path: str, hunks: str, *, in_colour: bool = True) -> Markup:
    lines = hunks.split("\n", REVIEW_FILE_LINES)[:REVIEW_FILE_LINES]
    # A carriage return is shown only where some lines lack it, as it may then be the change.
    ends_alike = all(line.endswith("\r") for line in lines if line[:1] in _KINDS)
    text = "\n".join(clipped(line, REVIEW_LINE_CHARACTERS) for line in lines) + "\n"
    text = printable(text.replace("\r\n", "\n" if ends_alike else "␍\n"))
    in_colour = in_colour and len(text) <= COLOURED_FILE_CHARACTERS
    rows = (
        row
        for hunk in re.split(r"\n(?=@@)", text.rstrip("\n"))
        for row in _rows(path, hunk.split("\n"), in_colour)
    )
    return Markup("\n".join(rows))


def _rows(path: str, hunk: Sequence[str], in_colour: bool) -> Iterator[str]:
    heading, *lines = hunk
    yield f'<div class="hunk">{escape(heading)}</div>'
    if not (starts := _STARTS.match(heading)):
        return
    # Either side is coloured as the text that it is, so a string can span lines.
    before, after = ([line[1:] for line in lines if line[:1] in (mark, " ")] for mark in "-+")
    shows_old = in_colour and any(line[:1] == "-" for line in lines)
    old = enumerate(coloured(path, before) if shows_old else plain(before), int(starts[1]))
    new = enumerate(coloured(path, after) if in_colour else plain(after), int(starts[2]))
    marks = _changed_words(lines) if in_colour else {}
    for at, line in enumerate(lines):
        if (kind := _KINDS.get(line[:1])) is None:  # such as "\ No newline at end of file"
            yield f'<div class="hunk">{escape(line)}</div>'
            continue
        if kind == "same":
            next(old)
        number, pieces = next(old if kind == "removed" else new)
        code = _code(pieces, marks.get(at, []))
        yield f'<div class="{kind}"><i data-line="{number}"></i><code>{code}</code></div>'


def _changed_words(lines: Sequence[str]) -> dict[int, Spans]:
    marks = {}
    for block in _REPLACED.finditer("".join(line[:1] or "?" for line in lines)):
        old, new = ([line[1:] for line in lines[slice(*block.span(n))]] for n in (1, 2))
        for at_old, gone, at_new, come in pair_lines(old, new):
            marks[block.start(1) + at_old], marks[block.start(2) + at_new] = gone, come
    return marks


def _code(pieces: Pieces, spans: Spans) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [_between(pieces, done, start), f"<mark>{_between(pieces, start, end)}</mark>"]
        done = end
    return "".join([*parts, _between(pieces, done, REVIEW_LINE_CHARACTERS)])


def _between(pieces: Pieces, start: int, end: int) -> str:
    parts, at = [], 0
    for name, text in pieces:
        if at < end and (part := text[max(start - at, 0) : end - at]):
            part = escape(part, quote=False)
            parts.append(f'<span class="{name}">{part}</span>' if name else part)
        at += len(text)
    return "".join(parts)
