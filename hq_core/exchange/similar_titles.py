"""Titles that may mean the same work, found without comparing every pair."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

FILLER = frozenset({"a", "an", "the", "to", "of", "in", "on", "for", "and", "в", "на", "и", "для"})
STEM = 5
WORDS = 12
ALIKE = 0.8


class TitleIndex:
    """Finds titles that differ only in word order, word endings and one word each."""

    def __init__(self, titles: Iterable[tuple[int, str]]) -> None:
        self._titles = dict(titles)
        self._by_shape = {
            shape: task for task, title in self._titles.items() for shape in _shapes(_stems(title))
        }

    def near(self, title: str) -> tuple[int, str] | None:
        if not self._titles:
            return None
        stems = _stems(title)
        for shape in _shapes(stems):
            if (task := self._by_shape.get(shape)) is not None:
                other = _stems(self._titles[task])
                contained = len(stems) != len(other) and min(len(stems), len(other)) > 1
                letters = SequenceMatcher(None, " ".join(stems), " ".join(other))
                if contained or letters.quick_ratio() >= ALIKE:
                    return task, self._titles[task]
        return None


def _stems(title: str) -> list[str]:
    words = re.findall(r"\w+", title[:400].casefold())
    stems = {word[:STEM].rstrip("s") if word.isalpha() else word for word in words}
    return sorted(stems - FILLER)[:WORDS]


def _shapes(stems: list[str]) -> Iterator[int]:
    hashes = [hash(stem) for stem in stems]
    if hashes:
        yield (whole := sum(hashes))
    if len(hashes) > 1:
        yield from (whole - one for one in hashes)
