"""The graph drawn as `git log --graph` draws history: a row for each task, and rails beside them.

Titles keep the whole width, so it reads on a phone. The picture and the page share this geometry.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from hq_core.views.board.graph import Node

ROW = 38
RAIL = 22

Point = tuple[float, float]


@dataclass(frozen=True)
class Rails:
    width: int
    height: int
    dots: list[Point]
    lines: list[tuple[int, list[Point]]]  # each with the place of the task that it leaves


def rails_of(nodes: Sequence[Node]) -> Rails:
    """A task keeps its rail down to the last task that waits for it, so no line hits a dot."""
    ends = {other: row for row, node in enumerate(nodes) for other in node.waits_for}
    rails: list[int] = []
    for row in range(len(nodes)):
        taken = {rail for above, rail in enumerate(rails) if ends.get(above, 0) > row}
        rails.append(next(rail for rail in count() if rail not in taken))
    dots = [((rail + 0.5) * RAIL, (row + 0.5) * ROW) for row, rail in enumerate(rails)]
    lines = [
        (other, _line(dots[other], dot))
        for node, dot in zip(nodes, dots, strict=True)
        for other in node.waits_for
    ]
    return Rails((max(rails, default=0) + 1) * RAIL, len(nodes) * ROW, dots, lines)


def _line(start: Point, end: Point) -> list[Point]:
    (x, _), (end_x, y) = start, end
    if x == end_x:
        return [start, end]
    bend = RAIL * 0.4
    return [start, (x, y - bend), (x + (bend if end_x > x else -bend), y), end]
