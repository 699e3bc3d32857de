"""A crash on each side of every commit and outward effect of the main path.

python -m tests.faults.walk [WORDS]

It records the points that a request passes on each surface, and then kills the process once at
each. With words, it walks only the points whose names hold them.
"""

import sys
import time
from collections import defaultdict

from tests.faults.faults import kill_at
from tests.faults.flow import Flow
from tests.faults.report import conclude, progress
from tests.faults.small_disk import on_small_disk

# A point that this many requests have gone by was passed only by an accident of timing.
REQUESTS_TO_REACH = 8
STALL_SECONDS = 180


def record(flow):
    owner = flow.owner
    assert flow.until(lambda: owner.done() == owner.most_requests, STALL_SECONDS)
    assert flow.until(lambda: sum("Undo" in s.buttons for s in flow.chat.sent) == 2, STALL_SECONDS)
    time.sleep(3)  # for the sweep that follows a merge
    points = (point for point in flow.points.passed if point.at > flow.began)
    return list(dict.fromkeys(title for point in points for title in sorted(point.titles)))


def walk(flow, titles):
    """Each part, and each kind of job, has one trap at a time. Gives the points not reached."""
    lanes, traps, crashed = defaultdict(list), {}, set()
    for title in titles:
        lanes[title.partition(":")[0]].append(title)

    def spring(point):
        kill_at(flow, point)
        crashed.update(point.titles)
        flow.struck[f"crash {point.who}"] += 1

    flow.owner.in_flight, flow.owner.most_requests = 4, None
    moved_at = time.monotonic()
    while (traps or any(lanes.values())) and time.monotonic() < moved_at + STALL_SECONDS:
        for who, left in lanes.items():
            said = len(flow.owner.said)
            if who in traps and (traps[who][0].sprung or said > traps[who][1] + REQUESTS_TO_REACH):
                trap, _, title = traps.pop(who)
                flow.points.lift(trap)
                progress(flow, f"{'crashed at' if trap.sprung else 'DID NOT REACH'} {title}")
                moved_at = time.monotonic()
            left[:] = [title for title in left if title not in crashed]
            if left and who not in traps:
                title = left.pop(0)
                trap = flow.points.set_trap(lambda point, t=title: t in point.titles, spring)
                traps[who] = trap, said, title
        time.sleep(0.2)
    return [title for title in titles if title not in crashed]


def main(folder, disk):
    flow = Flow(folder, disk)
    flow.owner.in_flight, flow.owner.most_requests = 1, 2
    with flow:
        titles = [title for title in record(flow) if " ".join(sys.argv[1:]) in title]
        print(*titles, sep="\n")
        progress(flow, f"{len(titles)} points recorded")
        missed = walk(flow, titles)
        print(*(f"not reached again: {title}" for title in missed), sep="\n")
        print(f"Crashed at {len(titles) - len(missed)} of {len(titles)} points.")
        return conclude(flow) or bool(missed)


if __name__ == "__main__":
    on_small_disk(main)
