"""Faults drawn at random, about one a second, and a check of what came of them.

python -m tests.faults.storm FAULTS SEED [NAME ...]

With names, it draws only those faults. The seed fixes the order of the draws, not their timing.
FAULTS is a count, a time such as 20m, or both, as in 1000,22m. With both it ends at the count, and
waits for requests to get through only for as long as that leaves it on time.
"""

import math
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


class Length:
    def __init__(self, text):
        ends = text.split(",")
        self.faults = next((int(end) for end in ends if not end.endswith("m")), math.inf)
        self.seconds = next((float(end[:-1]) * 60 for end in ends if end.endswith("m")), math.inf)

    def is_over(self, flow):
        if self.faults < math.inf:
            return flow.struck.total() >= self.faults
        return time.monotonic() - flow.began >= self.seconds

    def time_in_hand(self, flow):
        if math.inf in (self.faults, self.seconds):
            return math.inf
        return flow.began + self.seconds * flow.struck.total() / self.faults - time.monotonic()


def rage(flow, length, seed, names):
    aim, told = random.Random(seed), 0
    done, moved_at = 0, time.monotonic()
    for name in decks(random.Random(seed), names):
        if length.is_over(flow) or flow.world.process.poll() is not None:
            return
        flow.until(lambda: strike(flow, name, aim), TARGET_SECONDS if "worker" in name else 1)  # noqa: B023
        _await_work(flow, length)
        if (now_done := flow.owner.done() or 0) > done:
            done, moved_at = now_done, time.monotonic()
        elif time.monotonic() > moved_at + STUCK_SECONDS:
            print("Stopped early, as no request gets through.")
            return
        due = flow.began + flow.struck.total() * PACE_SECONDS - time.monotonic()
        time.sleep(max(due, aim.uniform(0, PAUSE_SECONDS)))
        if flow.struck.total() // 25 > told:
            told = flow.struck.total() // 25
            progress(flow, f"{flow.struck.total()} faults")


def _await_work(flow, length):
    """A fault is worth most when it hits work, and not a part that is still starting."""
    passed, since = flow.points.passed, len(flow.points.passed)
    flow.until(lambda: any(point.job for point in passed[since:]), STALL_SECONDS)
    # Requests must get through too, or the later steps of their path would never be hit.
    owed = (flow.struck.total() - HEAD_START) / FAULTS_A_REQUEST
    patience = min(STALL_SECONDS, length.time_in_hand(flow))
    flow.until(lambda: owed <= (flow.owner.done() or 0), patience)


def main(folder, disk):
    length, seed, *names = sys.argv[1:]
    flow, length = Flow(folder, disk), Length(length)
    if length.faults <= HEAD_START:
        flow.owner.in_flight = 2  # Most of a short storm is the wait for its last requests.
    with flow:
        rage(flow, length, int(seed), names)
        is_cut_short = not length.is_over(flow)
        return conclude(flow) or is_cut_short


if __name__ == "__main__":
    on_small_disk(main)
