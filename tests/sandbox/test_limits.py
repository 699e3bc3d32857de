"""Every load here has a small bound of its own, so a broken guard cannot harm the machine."""

from dataclasses import replace
from datetime import timedelta

import pytest

from hq_core.base.limits import MIB
from workers.sandbox.box import WORKSPACE, Box, Limits, Mount

SMALL = Limits(memory_bytes=100 * MIB, threads=40, file_bytes=4 * MIB, tmp_bytes=8 * MIB)
PATIENCE = timedelta(seconds=60)
HOLD_40_MIB = "dd if=/dev/zero bs=40M count=1 2>&- | sleep 60"


def test_too_many_processes_end_the_run():
    outcome = Box(limits=SMALL).run("for _ in {1..60}; do sleep 60 & done; wait", timeout=PATIENCE)
    assert outcome.exit_code == 137
    assert "more than 40 processes" in outcome.output


def test_memory_is_counted_over_all_processes():
    script = f"for _ in 1 2 3 4; do {HOLD_40_MIB} & done; wait"
    outcome = Box(limits=SMALL).run(script, timeout=PATIENCE)
    assert outcome.exit_code == 137
    assert "more than 100 MiB of memory" in outcome.output


def test_memory_that_processes_share_counts_once():
    script = "perl -e '$held = q(x) x (20 << 20); fork; fork; fork; sleep 1'"
    assert Box(limits=SMALL).run(script, timeout=PATIENCE).passed


def test_a_file_stops_at_its_limit(tmp_path):
    box = Box((Mount(tmp_path, WORKSPACE, True),), limits=SMALL)
    assert not box.run("head -c 6M /dev/zero > big", timeout=PATIENCE).passed
    assert (tmp_path / "big").stat().st_size == 4 * MIB


@pytest.mark.parametrize("folder", ["/tmp", "/dev/shm", "/home/agent", "/", "/dev", "/etc"])
def test_no_folder_in_memory_is_unbounded(folder):
    script = 'for n in 1 2 3 4; do head -c 3M /dev/zero > "$1/$n" || exit; done'
    output = Box(limits=SMALL).run(script, folder, timeout=PATIENCE).output
    assert "No space left" in output or "Read-only" in output


@pytest.mark.parametrize("piece", ["3M", "200K"])
def test_writing_to_a_nearly_full_disk_ends_the_run(tmp_path, piece):
    limits = replace(SMALL, spare_disk_bytes=2**60)
    box = Box((Mount(tmp_path, WORKSPACE, True),), limits=limits)
    assert box.run("sleep 0.4", timeout=PATIENCE).passed
    script = "for n in {1..100}; do head -c $1 /dev/zero > file; sleep 0.1; done"
    assert "of disk left" in box.run(script, piece, timeout=PATIENCE).output


def test_the_kernel_picks_a_sandbox_first_when_memory_runs_out():
    script = "echo 0 2>&- > /proc/self/oom_score_adj; cat /proc/self/oom_score_adj"
    assert Box().run(script, timeout=PATIENCE).output.endswith("1000\n")
