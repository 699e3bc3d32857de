"""Which words differ between the lines that a change removes and those that take their place."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

Spans = list[tuple[int, int]]

ALIKE = 0.5  # Below this share of common text, marks would cover most of a line.
LOOK_AHEAD = 6
MOST_WORDS = 200  # The comparison takes quadratic time.
_WORD = re.compile(r"\w+|\s+|.")


def pair_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, Spans, int, Spans]]:
    """Each old line that has a like new one, by their places, with what differs in either."""
    start = 0
    for at, line in enumerate(old):
        nearby = range(start, min(start + LOOK_AHEAD, len(new)))
        compared = [(*_compare(line, new[n]), n) for n in nearby]
        likeness, gone, come, best = max(compared, key=lambda c: c[0], default=(0, [], [], 0))
        if likeness >= ALIKE:
            yield at, gone, best, come
            start = best + 1
        elif len(old) - at <= len(new) - start:
            start += 1


def _compare(old: str, new: str) -> tuple[float, Spans, Spans]:
    """The ends that both share are set aside first, so a long line with one edit is quick."""
    a, b = _WORD.findall(old), _WORD.findall(new)
    head = _shared(a, b)
    tail = _shared(a[head:][::-1], b[head:][::-1])
    middles = a[head : len(a) - tail], b[head : len(b) - tail]
    if max(map(len, middles)) > MOST_WORDS:
        return 0, [], []
    in_old, in_new = ([0, *accumulate(map(len, words))][head:] for words in (a, b))
    gone: Spans = []
    come: Spans = []
    for tag, i1, i2, j1, j2 in SequenceMatcher(None, *middles, autojunk=False).get_opcodes():
        if tag != "equal":
            _add(gone, old, in_old[i1], in_old[i2])
            _add(come, new, in_new[j1], in_new[j2])
    changed = sum(
        len(line[start:end].strip())
        for line, spans in ((old, gone), (new, come))
        for start, end in spans
    )
    return 1 - changed / (len(old.strip()) + len(new.strip()) or 1), gone, come


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(a), len(b)))


def _add(spans: Spans, line: str, start: int, end: int) -> None:
    """Changed words with only a space between them are one mark."""
    if start < end:
        if spans and not line[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
