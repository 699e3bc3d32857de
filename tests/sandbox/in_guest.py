"""What `scripts/try-caps` runs in its guest. It installs services, so it is not among the tests."""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from hq_admin.up.systemd import install_unit
from hq_core.base.limits import MIB
from hq_core.base.settings import load_settings
from workers.sandbox import box
from workers.sandbox.box import Box, Limits
from workers.sandbox.cgroup import caps
from workers.sandbox.host_limits import own_cgroup, sandbox_memory
from workers.sandbox.probe import cap_sandboxes
from workers.sandbox_tools.shell import Shell

PATIENCE = timedelta(minutes=5)
SMALL = Limits(memory_bytes=100 * MIB, threads=40)
# No process maps a file in /tmp, so the guard does not see this memory.
HOARD = "head -c 70M /dev/zero | tee /tmp/a > /dev/shm/a"
OUT_OF_MEMORY = "HQ ended the sandbox: it ran out of memory"


@contextmanager
def running(sandbox, script):
    """The sandbox's process and cgroup, once the script has run. It then waits for its end."""
    argv = sandbox.argv(["bash", "-c", f"{script}\necho; read; true"])
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process, caps().folder / str(process.pid)


def figure(file, name):
    return int(dict(map(str.split, file.read_text().splitlines()))[name])


def memory():
    with patch.object(box, "caps", lambda: None):
        assert Box(limits=SMALL).run(HOARD, timeout=PATIENCE).passed
    outcome = Box(limits=SMALL).run(HOARD, timeout=PATIENCE)
    assert outcome.exit_code == 137 and OUT_OF_MEMORY in outcome.output, outcome
    return outcome.output.strip()


def memory_of_all_sandboxes():
    hoard = "head -c 200M /dev/zero > /tmp/a"
    with running(Box(), hoard) as (first, _):
        second = Box().run(hoard, timeout=PATIENCE)
        first.stdin.close()
        codes = [first.wait(), second.exit_code]
    assert 137 in codes and figure(caps().folder / "memory.events.local", "oom"), codes
    return f"two that hold 200 MiB each end with {codes}, under {sandbox_memory() // MIB} MiB"


def an_agent_is_told():
    async def calls(shell):
        replies = [await shell.run_command(each, PATIENCE) for each in (HOARD, "echo next")]
        await shell.close()
        return [reply.text for reply in replies]

    with tempfile.TemporaryDirectory() as folder:
        told, then = asyncio.run(calls(Shell(Box(limits=SMALL, plain=True), Path(folder))))
    assert OUT_OF_MEMORY in told and then == "next", (told, then)
    return told


def processes():
    forks = "perl -e 'for (1..200) { my $child = fork // next; $child or sleep(600), exit }'"
    # Otherwise the guard, or the limit on a user's processes, could be what stopped it.
    with patch.object(box, "GUARD", os.devnull), running(Box(limits=SMALL), forks) as (_, cgroup):
        count = int((cgroup / "pids.current").read_text())
        assert count <= 80 and figure(cgroup / "pids.events", "max"), count
    return f"200 forks leave {count}"


def the_guard_still_speaks():
    outcome = Box(limits=SMALL).run("for _ in {1..60}; do sleep 600 & done; wait", timeout=PATIENCE)
    assert outcome.exit_code == 137 and "more than 40 processes" in outcome.output, outcome
    return outcome.output.strip()


def processor():
    spin = "for _ in {1..%d}; do while :; do :; done & done"
    with running(Box(), spin % 1) as (_, one), running(Box(), spin % 8) as (_, eight):
        files = [one / "cpu.stat", eight / "cpu.stat"]
        before = [figure(file, "usage_usec") for file in files]
        time.sleep(5)
        used = [figure(f, "usage_usec") - start for f, start in zip(files, before, strict=True)]
    assert used[1] < 1.5 * used[0], used
    return f"eight busy processes get {used[1] / used[0]:.2f} times what a neighbour's one gets"


def nothing_is_left():
    assert Box().run("sleep 600", timeout=timedelta(seconds=1)).exit_code == box.TIMED_OUT
    outcome = Box().run("ls /proc/self/fd /sys/fs/cgroup 2>&-; exit 7", timeout=PATIENCE)
    assert outcome.exit_code == 7 and "4" not in outcome.output.split(), outcome
    assert "cgroup" not in outcome.output
    assert figure(caps().folder / "cgroup.events", "populated") == 0
    assert Box().run("true", timeout=PATIENCE).passed
    left = [path for path in caps().folder.iterdir() if path.is_dir()]
    assert len(left) <= 1, left  # The last one stays if its processes were still dying.
    return f"{len(left)} cgroups"


def start():
    def milliseconds(kernel):
        # Under emulation a sandbox outlasts the guard's pause, and the guard's start would count.
        with patch.object(box, "caps", lambda: kernel), patch.object(sys, "executable", "true"):
            return Box(plain=True).run("true", timeout=PATIENCE).seconds * 1000

    pairs = [(milliseconds(caps()), milliseconds(None)) for _ in range(25)]
    capped, bare = map(statistics.median, zip(*pairs, strict=True))
    return f"{capped:.0f} ms with caps, {bare:.0f} ms without"


def delegated():
    print(cap_sandboxes())
    assert 300 * MIB < sandbox_memory() == caps().memory_bytes < 342 * MIB
    checks = [memory, memory_of_all_sandboxes, an_agent_is_told, processes, the_guard_still_speaks]
    for check in (*checks, processor, nothing_is_left, start):
        print(f"{check.__name__}: {check()}", flush=True)


def not_delegated():
    before = own_cgroup()
    print(cap_sandboxes())
    assert own_cgroup() == before and not any(path.is_dir() for path in before.iterdir())
    assert caps() is None and Box().run("true", timeout=PATIENCE).passed


def services():
    """Runs each half in the unit that HQ writes, in place of `hq up`."""
    is_root = os.getuid() == 0
    unit = Path(install_unit(load_settings()).split()[1].removesuffix("."))
    control = ["systemctl", "--system" if is_root else "--user"]
    log = Path.home() / "said"
    (folder := unit.with_suffix(".service.d")).mkdir()
    for half, more in ((delegated, ""), (not_delegated, "Delegate=no")):
        (folder / "try.conf").write_text(
            f"[Service]\nType=oneshot\nRestart=no\nStandardOutput=truncate:{log}\n{more}\n"
            f"ExecStart=\nExecStart={sys.executable} {__file__} {half.__name__}\n"
        )
        subprocess.run([*control, "daemon-reload"], check=True)
        done = subprocess.run([*control, "start", "hq"])
        print(f"== {half.__name__}, as user {os.getuid()}\n{log.read_text()}", flush=True)
        done.check_returncode()


def main():
    assert "systemd.unit=try.service" in Path("/proc/cmdline").read_text(), "run scripts/try-caps"
    print(os.uname().release, subprocess.getoutput("systemctl --version").splitlines()[0])
    os.environ["HOME"] = "/root"
    services()
    subprocess.run(["systemctl", "start", "systemd-user-sessions", "user@1000"], check=True)
    env = os.environ | {"HOME": "/home/owner", "XDG_RUNTIME_DIR": "/run/user/1000"}
    subprocess.run(
        [sys.executable, __file__, "services"], user=1000, group=1000, env=env, check=True
    )
    print("Every cap held.")


if __name__ == "__main__":
    globals()[sys.argv[1] if sys.argv[1:] else "main"]()
