"""HQ's own manual, in which the producer looks things up."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from hq_core.base.limits import MANUAL_CHARACTERS, SEARCH_CHARACTERS

_ROOT = Path(__file__).parents[2]
# A wheel holds the repository's `docs` under the first name.
_FOLDERS = (_ROOT / "hq_manual", _ROOT / "docs")
FOR_DEVELOPERS = ("architecture", "contributing", "speed")
HEADING_WEIGHT = 4
OTHERS_NAMED = 8


class Section(NamedTuple):
    title: str  # such as `goals: Routines`
    text: str


def look_up(words: str) -> str:
    """The best sections that fit, and the titles of the next. With no match, the contents."""
    sections = list(_sections())
    if not (ranked := _ranked(sections, words[:SEARCH_CHARACTERS])):
        titles = "; ".join(each.title for each in sections)
        return f"The manual is in English. Ask again, by words or by one of its titles: {titles}"
    shown, room = [ranked.pop(0)], MANUAL_CHARACTERS
    while ranked and sum(len(each.text) for each in (*shown, ranked[0])) <= room:
        shown.append(ranked.pop(0))
    pages = [f"## {each.title}\n{each.text}" for each in shown]
    others = "; ".join(each.title for each in ranked[:OTHERS_NAMED])
    return "\n\n".join([*pages, f"See also: {others}"] if others else pages)


def _ranked(sections: list[Section], words: str) -> list[Section]:
    words = re.sub(r"(?i)\be-?mail", "mail", words)  # the manual's word for it
    if not (terms := re.findall(r"[^\W_]+", words)):
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE manual USING fts5(title, text, tokenize=porter)")
        index.executemany("INSERT INTO manual VALUES (?, ?)", sections)
        rows = index.execute(
            "SELECT title, text FROM manual WHERE manual MATCH ? "
            "ORDER BY lower(title) <> ?, bm25(manual, ?, 1)",
            (" OR ".join(f'"{term}"' for term in terms), words.strip().lower(), HEADING_WEIGHT),
        )
        return [Section(*row) for row in rows]


def _sections() -> Iterator[Section]:
    for path in sorted(next(filter(Path.is_dir, _FOLDERS)).glob("*.md")):
        if path.stem not in FOR_DEVELOPERS:
            start, *rest = re.split(r"(?m)^###? (.+)\n", path.read_text("utf-8"))
            yield Section(path.stem, start.strip())
            for heading, text in zip(rest[::2], rest[1::2], strict=True):
                yield Section(f"{path.stem}: {heading}", text.strip())
