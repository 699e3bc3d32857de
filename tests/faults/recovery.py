"""How soon work moves again after a worker's death, with no other fault under way.

python -m tests.faults.recovery [kill] [pool] [freeze]

The time runs from the signal until another worker takes up the same work.
"""

import sys
from functools import partial

from tests.faults.faults import freeze_at, kill_at, kill_pool_at
from tests.faults.flow import Flow
from tests.faults.report import RECOVERY_SECONDS, conclude, recovery_times
from tests.faults.small_disk import on_small_disk

# The kind of job, and where in it. One that is frozen before a commit holds its locks.
PLACES = (
    ("tact", "after model request"),
    ("incarnation", "after model request #2"),
    ("check", "before commit in claim"),
    ("publish", "after push"),
    ("merge", "before commit in lander"),
)
# Deaths in a row fall on the same work.
BLOWS = {"kill": (kill_at, 3), "pool": (kill_pool_at, 1), "freeze": (freeze_at, 1)}


def measure(flow, act, kind, place):
    trap = flow.points.set_trap(lambda p: p.who == kind and p.is_at(place), partial(act, flow))
    assert flow.until(lambda: trap.sprung, 120), f"no {kind} came to {place}"
    flow.struck[flow.deaths[-1].how] += 1
    return flow.deaths[-1]


def main(folder, disk):
    flow, worst = Flow(folder, disk, surfaces=["site"]), 0
    flow.owner.in_flight = 1
    with flow:
        for act, times in map(BLOWS.get, sys.argv[1:] or BLOWS):
            for kind, place in PLACES:
                deaths = [measure(flow, act, kind, place) for _ in range(times)]
                flow.until(lambda: deaths[-1] in recovery_times(flow), 120)  # noqa: B023
                seconds = [recovery_times(flow).get(death, float("inf")) for death in deaths]
                listed = ", ".join(f"{each:.1f}" for each in seconds)
                print(f"{deaths[0].how} in the {kind} job: {listed} s", flush=True)
                worst = max(worst, *seconds)
        print(f"Work moved again within {worst:.1f} s; the target is {RECOVERY_SECONDS} s.")
        return conclude(flow) or worst > RECOVERY_SECONDS


if __name__ == "__main__":
    on_small_disk(main)
