"""Faults drawn at random, about one a second, and a check of what came of them.

python -m tests.faults.storm FAULTS SEED [NAME ...]

With names, it draws only those faults. The seed fixes the order of the draws, not their timing.
FAULTS is a count, a time such as 20m, or both, as in 1000,23m, which ends at the first of them.
"""

import random
import sys
import time

from tests.faults.faults import FAULTS, strike
from tests.faults.flow import Flow
from tests.faults.report import conclude, progress
from tests.faults.small_disk import on_small_disk

PACE_SECONDS = 1.1
PAUSE_SECONDS = 1.0  # the most, while it is behind that pace
FAULTS_A_REQUEST, HEAD_START = 12, 24
TARGET_SECONDS = 5
STALL_SECONDS, STUCK_SECONDS = 20, 300


def decks(dice, names):
    """Each deck holds every kind."""
    deck = names or [name for name, (count, _) in FAULTS.items() for _ in range(count)]
    while True:
        yield from dice.sample(deck, len(deck))


def is_over(flow, length):
    return any(is_reached(flow, end) for end in length.split(","))


def is_reached(flow, end):
    if end.endswith("m"):
        return time.monotonic() - flow.began >= float(end[:-1]) * 60
    return flow.struck.total() >= int(end)


def rage(flow, length, seed, names):
    aim, told, moved_at = random.Random(seed), 0, time.monotonic()
    for name in decks(random.Random(seed), names):
        if is_over(flow, length) or flow.world.process.poll() is not None:
            return
        flow.until(lambda: strike(flow, name, aim), TARGET_SECONDS if "worker" in name else 1)  # noqa: B023
        if _await_work(flow):
            moved_at = time.monotonic()
        elif time.monotonic() > moved_at + STUCK_SECONDS:
            print("Stopped early, as no request gets through.")
            return
        due = flow.began + flow.struck.total() * PACE_SECONDS - time.monotonic()
        time.sleep(max(due, aim.uniform(0, PAUSE_SECONDS)))
        if flow.struck.total() // 25 > told:
            told = flow.struck.total() // 25
            progress(flow, f"{flow.struck.total()} faults")


def _await_work(flow):
    """A fault is worth most when it hits work, and not a part that is still starting."""
    passed, since = flow.points.passed, len(flow.points.passed)
    flow.until(lambda: any(point.job for point in passed[since:]), STALL_SECONDS)
    # Requests must get through too, or the later steps of their path would never be hit.
    owed = (flow.struck.total() - HEAD_START) / FAULTS_A_REQUEST
    return flow.until(lambda: owed <= (flow.owner.done() or 0), STALL_SECONDS)


def main(folder, disk):
    length, seed, *names = sys.argv[1:]
    flow = Flow(folder, disk)
    if length.isdigit() and int(length) <= HEAD_START:
        flow.owner.in_flight = 2  # Most of a short storm is the wait for its last requests.
    with flow:
        rage(flow, length, int(seed), names)
        is_cut_short = not is_over(flow, length)
        return conclude(flow) or is_cut_short


if __name__ == "__main__":
    on_small_disk(main)
