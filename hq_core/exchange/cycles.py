"""Which edges of a batch cannot go into the graph, found in one walk."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

Pair = tuple[int, int]  # the first waits for the second


def closing_cycles(firm: Iterable[Pair], wanted: Collection[Pair]) -> set[Pair]:
    """The `wanted` edges to leave out, each of which lies on a cycle. `firm` has no cycle."""
    if not wanted:
        return set()
    kept = set(firm)
    onward: dict[int, list[int]] = defaultdict(list)
    for waiter, target in chain(kept, wanted):
        onward[waiter].append(target)
    dropped: set[Pair] = set()
    finished: set[int] = set()
    for root in list(onward):
        # A dict keeps the path in order, and says at once whether a task is on it.
        path: dict[int, Iterator[int]] = {} if root in finished else {root: iter(onward[root])}
        order = list(path)
        while order:
            here = order[-1]
            there = next(path[here], None)
            if there is None:
                finished.add(order.pop())
                del path[here]
            elif there in finished or (here, there) in dropped:
                continue
            elif there not in path:
                path[there] = iter(onward.get(there, ()))
                order.append(there)
            else:
                # Walk back along the cycle to its nearest edge that may be dropped.
                while (here, there) in kept:
                    del path[order.pop()]
                    here, there = order[-1], here
                dropped.add((here, there))
    return dropped
