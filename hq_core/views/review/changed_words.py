"""Which words differ between the lines that a change removes and those that take their place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

Spans = list[tuple[int, int]]

ALIKE = 0.5  # Below this share of common text, marks would cover most of a line.
NEARBY = 6  # how far a line's new version is looked for, either way
MOST_WORDS = 80  # On text such as a row of numbers, the comparison takes cubic time.
_WORD = re.compile(r"\w+|\s+|.")


def pair_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, Spans, int, Spans]]:
    """Each old line that has a like new one, by their places, with what differs in either."""
    start, bags = 0, [_bag(line) for line in new]
    for at, line in enumerate(old):
        bag, nearby = _bag(line), range(max(start, at - NEARBY), max(start, at) + NEARBY)
        likeness = {n: _likeness(bag, bags[n]) for n in nearby if n < len(new)}
        if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= ALIKE:
            gone, come = _differences(line, new[best])
            yield at, gone, best, come
            start = best + 1


def _bag(line: str) -> dict[str, int]:
    """How many of the line's characters each word makes up."""
    return {word: n * len(word) for word, n in Counter(_WORD.findall(line)).items() if word.strip()}


def _likeness(one: dict[str, int], other: dict[str, int]) -> float:
    common = sum(min(one[word], other[word]) for word in one.keys() & other.keys())
    return 2 * common / (sum(one.values()) + sum(other.values()) or 1)


def _differences(old: str, new: str) -> tuple[Spans, Spans]:
    """The ends that both share are set aside first, so a long line with one edit is quick."""
    a, b = _WORD.findall(old), _WORD.findall(new)
    head = _shared(a, b)
    tail = _shared(a[head:][::-1], b[head:][::-1])
    middles = a[head : len(a) - tail], b[head : len(b) - tail]
    if max(map(len, middles)) > MOST_WORDS:
        return [], []
    in_old, in_new = ([0, *accumulate(map(len, words))][head:] for words in (a, b))
    gone: Spans = []
    come: Spans = []
    for tag, i1, i2, j1, j2 in SequenceMatcher(None, *middles, autojunk=False).get_opcodes():
        if tag != "equal":
            _add(gone, old, in_old[i1], in_old[i2])
            _add(come, new, in_new[j1], in_new[j2])
    return gone, come


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(a), len(b)))


def _add(spans: Spans, line: str, start: int, end: int) -> None:
    """Changed words with only a space between them are one mark."""
    if start < end:
        if spans and not line[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
