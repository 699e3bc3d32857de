"""Plain folders stand in for cgroups here. `scripts/try-caps` tries the kernel's own."""

import os
from datetime import timedelta

import pytest

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import GIB, MIB
from workers.sandbox import box, cgroup, host_limits
from workers.sandbox.box import Box, Limits
from workers.sandbox.cgroup import Caps, caps
from workers.sandbox.host_limits import sandbox_memory
from workers.sandbox.probe import cap_sandboxes

UNIT = "system.slice/hq.service"


class Host:
    def __init__(self, folder, monkeypatch):
        self.folder, self.memory = folder, 64 * GIB
        real = os.sysconf
        pages = {"SC_PHYS_PAGES": lambda: self.memory // real("SC_PAGE_SIZE")}
        monkeypatch.setattr(os, "sysconf", lambda name: pages.get(name, lambda: real(name))())
        monkeypatch.setattr(host_limits, "CGROUPS", folder)
        monkeypatch.setattr(host_limits, "MEMBERSHIP", folder / "membership")
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.setenv("HQ_HOME", str(folder))

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(f"{text}\n")

    def run_as(self, unit, delegated="--system hq.service"):
        """systemd says `Delegate=yes` only of the manager and the unit in `delegated`."""
        answer = f'[ "$1 $5" = "{delegated}" ] && echo Delegate=yes || echo Delegate=no'
        self.write(
            {
                "membership": f"0::/{unit}",
                "systemctl": f"#!/bin/sh\n{answer}",
                f"{unit}/cgroup.controllers": "cpu io memory pids",
                f"{unit}/cgroup.procs": os.getpid(),
            }
        )
        (self.folder / "systemctl").chmod(0o755)

    def files(self):
        return {path: path.is_file() and path.read_text() for path in self.folder.rglob("*")}


@pytest.fixture
def host(tmp_path, monkeypatch):
    sandbox_memory.cache_clear()
    yield Host(tmp_path, monkeypatch)
    sandbox_memory.cache_clear()
    caps.cache_clear()


@pytest.mark.parametrize(("has", "gives"), [(0.75, 0.25), (2, 1), (4, 3), (8, 7), (64, 8)])
def test_the_memory_limit_fits_the_host(host, has, gives):
    host.memory = int(has * GIB)
    assert Limits().allowed_memory == gives * GIB
    assert Limits(memory_bytes=GIB).allowed_memory == min(gives, 1) * GIB


@pytest.mark.parametrize(
    "files",
    [
        {"membership": "0::/a/b", "a/memory.max": GIB, "a/b/memory.max": "max"},
        {"membership": "0::/", "memory.max": GIB},
        {"membership": "4:memory:/docker/unseen\n0::/", "memory/memory.limit_in_bytes": GIB},
    ],
)
def test_the_memory_limit_fits_a_service_or_a_container(host, files):
    host.write(files)
    assert sandbox_memory() == 341 * MIB


def test_the_owner_can_set_the_memory_limit(host, monkeypatch):
    monkeypatch.setenv("HQ_SANDBOX_MEMORY", "512")
    with pytest.raises(Refused, match=r"HQ_SANDBOX_MEMORY .* with its unit"):
        sandbox_memory()
    monkeypatch.setenv("HQ_SANDBOX_MEMORY", "12 GiB")
    assert Limits().allowed_memory == 12 * GIB


@pytest.mark.parametrize(
    ("unit", "manager"),
    [(UNIT, "--system"), (f"user.slice/user@{os.getuid()}.service/app.slice/hq.service", "--user")],
)
def test_a_delegated_cgroup_is_arranged(host, unit, manager):
    host.run_as(unit, f"{manager} hq.service")
    host.write({f"{unit}/memory.max": 4 * GIB, f"{unit}/pids.max": 1000})
    assert cap_sandboxes() == "A sandbox may use 3072 MiB of memory, held by the kernel."
    sandboxes = host.folder / unit / cgroup.SANDBOXES
    assert {file.name: file.read_text() for file in sandboxes.iterdir()} == {
        "cgroup.subtree_control": "+cpu +memory +pids",
        "memory.max": str(3 * GIB),
        "pids.max": "750",
    }
    host.write({"membership": f"0::/{unit}/{cgroup.PARTS}"})
    assert caps() == Caps(sandboxes, 3 * GIB, 500, has_swap_cap=False)


@pytest.mark.parametrize(
    ("unit", "files", "reason"),
    [
        ("system.slice/ssh.service", {}, "no cgroup of its own"),
        ("", {}, "no cgroup of its own"),
        (UNIT, {f"{UNIT}/cgroup.procs": f"1\n{os.getpid()}"}, "shares its cgroup"),
        (UNIT, {f"{UNIT}/cgroup.controllers": "cpu pids"}, "no controller for memory"),
        (UNIT, {"membership": "4:memory:/\n0::/elsewhere"}, "does not use cgroup v2"),
    ],
    ids=["not delegated", "a container", "shared", "no controller", "v1"],
)
def test_any_other_cgroup_is_left_alone(host, unit, files, reason):
    host.run_as(unit or ".")
    host.write(files)
    before = host.files()
    assert reason in cap_sandboxes()
    assert host.files() == before


@pytest.mark.parametrize(("limit", "swap"), [(GIB // 2, 0), (3 * GIB, 2 * GIB)])
def test_swap_only_makes_up_what_the_host_lacks(tmp_path, limit, swap):
    launcher = Caps(tmp_path, GIB, 500, has_swap_cap=True).launcher(limit, 4096)
    assert f"memory.max {limit} memory.oom.group 1 pids.max 500 memory.swap.max {swap}" in launcher


def test_a_sandbox_whose_cgroup_fails_does_not_run_uncapped(tmp_path, monkeypatch):
    monkeypatch.setattr(box, "caps", lambda: Caps(tmp_path, GIB, 500, has_swap_cap=False))
    with pytest.raises(Unavailable, match=f"could not start .{tmp_path}"):
        Box().run("true", timeout=timedelta(seconds=60))
    assert [file.read_text() for file in tmp_path.glob("*/pids.max")] == ["500"]
