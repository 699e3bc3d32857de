import subprocess
import sys
import threading
from decimal import Decimal
from pathlib import Path

import pytest

from tests.faults.checker import violations
from tests.faults.faults import strike
from tests.faults.flow import Flow
from tests.mail.servers import PASSWORD
from tests.standins.model import bash

# Those that end quickly: a freeze, a full disk or a lost host takes several seconds.
SLICE = (
    "kill a worker", "kill a sandbox", "kill Redis", "wipe Redis",
    "chat lose", "model lose", "forge lose", "crash worker after landing",
    "crash worker before commit", "crash bot after effect",
)  # fmt: skip
# As `python -m tests.faults.storm`, but the code is loaded only inside the namespaces.
STORM = """
from importlib import import_module
from tests.faults.small_disk import on_small_disk
on_small_disk(lambda *places: import_module("tests.faults.storm").main(*places))
"""


@pytest.mark.timeout(600)
def test_a_short_storm_breaks_no_rule():
    storm = subprocess.run(
        [sys.executable, "-c", STORM, str(len(SLICE)), "1", *SLICE],
        cwd=Path(__file__).parents[2], capture_output=True, text=True,
    )  # fmt: skip
    assert storm.returncode == 0, storm.stdout + storm.stderr
    assert storm.stdout.endswith(", 0 violations\n")


def test_the_checker_sees_what_is_lost_doubled_or_leaked(tmp_path):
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
        assert flow.until(lambda: flow.outside.is_all_filed() and flow.outside.crm.calls(), 120)
        # The rest is done behind HQ's back.
        flow.outside.events[0] = "mail-7"
        with (tmp_path / "calls").open("a") as calls:
            calls.write('{"title": "call-0"}\n{"title": "call-9"}\n')
        (flow.world.home / "note").write_text(PASSWORD)
        lost, passed, *rest = violations(flow)
    assert lost.startswith("commented work was lost: T1-")
    assert passed.startswith("a budget was passed")
    assert sorted(each.partition(",")[0] for each in rest) == [
        f"a secret is in {flow.world.home / 'note'}",
        "call-0 took effect 2 times",
        "call-9 took effect 1 times",
        "mail-7 was filed 0 times",
    ]
