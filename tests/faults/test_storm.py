import threading

import pytest

from tests.faults.storm import Storm
from tests.standins.model import bash


@pytest.mark.timeout(400)
def test_a_short_storm_breaks_no_rule(tmp_path):
    with Storm(tmp_path, seed=1) as storm:
        storm.strike("crash worker after landing")
        storm.rage(12)
        assert storm.violations() == []
        assert storm.struck["crash worker after landing"] >= 1


def test_the_checker_sees_lost_work_when_snapshots_are_switched_off(tmp_path):
    commented = threading.Event()

    def wait_for_the_fault(talk):
        if not commented.is_set():
            commented.set()
            yield bash("sleep 600")

    storm = Storm(tmp_path, seed=1, WITHOUT_SNAPSHOTS="1")
    storm.after_comment, storm.in_flight = wait_for_the_fault, 1
    with storm:
        assert commented.wait(60)
        assert storm.strike("wipe the workers' disk")
        (violation,) = storm.violations()
    assert violation.startswith("commented work was lost: T1-")
