"""Reading a Markdown or plain-text checklist. Indentation makes children."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from hq_core.exchange.headings import state_under
from hq_core.exchange.records import PARENT, Note, Record, RecordEdge, TaskList
from hq_core.model.tasks import State

ITEM = re.compile(
    r"(?P<bullet>(?:[-*+•◦▪–—]|\(?\d{1,9}[.)])(?:\s+|$|(?=\[.?\]))|•)?"
    r"(?:(?:\[(?P<box>\s{0,3}[xXхХ✓✔~/>-]?\s{0,3})\](?!\()|(?P<sign>[☐☑☒✅✓✔])\ufe0f?)\s*)?"
)
HEADING = re.compile(r"#{1,6}(?:\s+|$)")
RULE = re.compile(r"([-=*_])(?:\s*\1){2,}")
FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
TITLE = re.compile(r"(?i)to[- ]?do(?:s| list)?|tasks|backlog|задачи|.*:|\*\*[^*]+\*\*.{0,3}")
MINOR = 7  # the level of a heading that is only bold, or ends in a colon
# todo.txt: `x 2030-01-31 done`, and `(A) urgent`.
FINISHED = re.compile(r"x (?:\d{4}-\d\d-\d\d )*")
RANKED = re.compile(r"\(([A-Z])\) ")


@dataclass(slots=True)
class _Open:
    """An item that the lines below may still belong to."""

    indent: int
    record: Record
    boxed: bool
    details: list[str] = field(default_factory=list)

    def close(self) -> None:
        self.record.body = "\n".join(self.details)


class _Heading(NamedTuple):
    level: int
    text: str
    state: State  # of the bullets below it that have no box


def read_checklist(found: TaskList, lines: Iterable[str]) -> None:
    rows = list(_rows(found, lines))
    # In a file with no bullet and no box, each line is a task.
    plain = not any(_marker(text).end() for _, _, text, code in rows if not code)
    above: list[_Open] = []
    headings = [_Heading(0, "", State.BACKLOG)]
    for index, (number, indent, text, code) in enumerate(rows):
        while above and above[-1].indent >= indent:
            above.pop().close()
        marker = _marker(text)
        is_item = not code and (plain or marker.end() > 0)
        boxed = marker["box"] is not None or marker["sign"] is not None
        below = rows[index + 1] if index + 1 < len(rows) else (0, 0, "", False)
        underlined = below[0] == number + 1 and below[3] and RULE.fullmatch(below[2])
        if code and RULE.fullmatch(text):
            continue
        if not (code or above or marker.end()) and (
            underlined or HEADING.match(text) or TITLE.fullmatch(text)
        ):
            hashes = len(text) - len(text.lstrip("#"))
            level = hashes or ({"=": 1, "-": 2}.get(below[2][0], MINOR) if underlined else MINOR)
            heading = _enter(headings, level, text.strip("#* \t"), is_title=index == 0)
            reason = "a heading"
            if heading.state is not State.BACKLOG:
                reason += f", whose plain bullets are {heading.state}"
            found.left_out.append(Note(reason, f"line {number}", heading.text))
        elif above and (not is_item or (above[-1].boxed and not boxed)):
            above[-1].details.append(text)
        elif not is_item or not text[marker.end() :]:
            found.left_out.append(Note("not a list item", f"line {number}", text))
        else:
            record = _record(number, text, marker, headings[-1], plain=plain)
            if above:
                record.ties = (RecordEdge(PARENT, above[-1].record.ref),)
            found.add_by_title(record, above[-1].record.title if above else "")
            above.append(_Open(indent, record, boxed))
    for item in above:
        item.close()


def _enter(headings: list[_Heading], level: int, text: str, *, is_title: bool) -> _Heading:
    while headings[-1].level >= level:
        headings.pop()
    state = state_under(text, is_title=is_title and level == 1) or headings[-1].state
    headings.append(_Heading(level, text.strip(":* "), state))
    return headings[-1]


def _marker(text: str) -> re.Match[str]:
    marker = ITEM.match(text)
    assert marker
    return marker


def _rows(found: TaskList, lines: Iterable[str]) -> Iterator[tuple[int, int, str, bool]]:
    """Number, indent, text, and whether it is markup or code, in which a bullet is no task."""
    closer, opened = "", 0
    for number, line in enumerate(lines, 1):
        if not (text := line.strip().replace("\xa0", " ")):
            continue
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        code = bool(closer)
        if closer:
            closer = "" if text.startswith(closer) or text.endswith(closer) else closer
        elif fence := FENCE.match(text):
            code, closer, opened = True, fence[0], number
        elif text.startswith("<!--"):
            code, closer, opened = True, "" if "-->" in text else "-->", number
        yield number, indent, text, code or bool(RULE.fullmatch(text))
    if closer:
        raise found.broken(opened, f"the block that opens here is never closed with {closer}")


def _record(
    number: int, text: str, marker: re.Match[str], heading: _Heading, *, plain: bool
) -> Record:
    place = f"line {number}, under {heading.text[:80]}" if heading.text else f"line {number}"
    record = Record(place, text[marker.end() :], ref=str(number))
    tick = marker["sign"] or marker["box"]
    if tick is None:
        record.state = heading.state
    elif tick.strip() == "-":
        record.state = State.CANCELLED
    elif tick.strip() not in ("", "☐", "~", "/", ">"):
        record.state = State.DONE
    if struck := re.fullmatch(r"~~([^~]+)~~", record.title):
        record.title, record.state = struck[1], State.DONE
    if plain and (finished := FINISHED.match(record.title)):
        record.title, record.state = record.title[finished.end() :], State.DONE
    if plain and (ranked := RANKED.match(record.title)):
        record.title = record.title[ranked.end() :]
        record.priority = min(ord(ranked[1]) - ord("A") + 1, 4)
    return record
