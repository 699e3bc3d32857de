"""Noticing an agent that goes in circles: the same calls, with the same results."""

from collections import Counter
from collections.abc import Iterable

POINTED_OUT_AT = 3
ENDED_AT = 6


class RepetitionDetector:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._repeats: Counter[int] = Counter()

    def repeats(self, steps: Iterable[str]) -> int:
        """How often a step of this turn has come again since the agent last met anything new.

        So a circle of several calls counts, and a test that is run after each edit does not.
        """
        marks = set(map(hash, steps))
        if marks <= self._seen:
            self._repeats.update(marks)
        else:
            self._seen |= marks
            self._repeats.clear()
        return max(self._repeats[mark] for mark in marks)
