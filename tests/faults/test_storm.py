import subprocess
import sys
import threading
from decimal import Decimal
from pathlib import Path

import pytest

from tests.faults.checker import violations
from tests.faults.faults import strike
from tests.faults.flow import Flow
from tests.standins.model import bash

# Those that end quickly: a freeze, a full disk or a lost host takes a whole lease.
SLICE = (
    "kill a worker", "kill an agent", "kill Redis", "wipe Redis",
    "chat lose", "model lose", "forge lose", "crash worker after landing",
    "crash worker before commit", "crash bot after effect",
)  # fmt: skip


@pytest.mark.timeout(600)
def test_a_short_storm_breaks_no_rule():
    storm = subprocess.run(
        [sys.executable, "-m", "tests.faults.storm", str(len(SLICE)), "1", *SLICE],
        cwd=Path(__file__).parents[2], capture_output=True, text=True,
    )  # fmt: skip
    assert storm.returncode == 0, storm.stdout + storm.stderr
    assert storm.stdout.endswith(", 0 violations\n")


def test_the_checker_sees_lost_work_and_a_passed_budget_when_their_guards_are_off(tmp_path):
    commented = threading.Event()

    def wait_for_the_fault(talk):
        if not commented.is_set():
            commented.set()
            yield bash("sleep 600")

    flow = Flow(tmp_path, surfaces=["shop"], without="snapshots budgets")
    flow.after_comment = wait_for_the_fault
    flow.owner.most_requests, flow.owner.step_usd = 1, Decimal("0.25")
    with flow:
        assert commented.wait(120)
        assert strike(flow, "wipe the workers' disk")
        lost, passed = violations(flow)
    assert lost.startswith("commented work was lost: T1-")
    assert passed.startswith("a budget was passed")
