"""The kernel's caps on a sandbox, where systemd has delegated a cgroup to HQ.

HQ's cgroup gets two children, one for HQ's own processes and one for the sandboxes, and each
sandbox gets a child of the latter. Siblings have equal shares of a busy processor.
"""

import functools
import os
import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import MIB
from workers.sandbox.host_limits import caps_above, own_cgroup, shared_memory

PARTS, SANDBOXES = "hq-parts", "hq-sandboxes"
NEEDED = {"memory", "pids"}
PERL = "/usr/bin/perl"
LAUNCHER = Path(__file__).with_name("capped.pl")
PRCTL_NUMBERS = {"x86_64": 157, "aarch64": 167, "ppc64le": 171}
MOST_PROCESSES = 2**22  # the kernel's own ceiling


@dataclass(frozen=True)
class Caps:
    """The cgroup of all sandboxes, and what it has to give."""

    folder: Path
    memory_bytes: int
    threads: int  # for one sandbox
    has_swap_cap: bool

    def launcher(self, memory_bytes: int, threads: int) -> list[str]:
        """Put before a command, this starts it in a new cgroup."""
        values = {
            "memory.max": memory_bytes,
            "memory.oom.group": 1,
            "pids.max": min(threads, self.threads),
        }
        if self.has_swap_cap:
            # Swap only makes up a limit that the owner has set above what the host has.
            values["memory.swap.max"] = max(0, memory_bytes - self.memory_bytes)
        note = f"HQ ended the sandbox: it ran out of memory ({memory_bytes // MIB} MiB at most)."
        pairs = " ".join(f"{name} {value}" for name, value in values.items())
        prctl = str(PRCTL_NUMBERS[platform.machine()])
        return [PERL, str(LAUNCHER), prctl, str(self.folder), pairs, note]


@functools.cache
def caps() -> Caps | None:
    """None unless this process, or one that started it, has arranged a delegated cgroup."""
    own = own_cgroup()
    if not own or own.name != PARTS or not (folder := own.with_name(SANDBOXES)).is_dir():
        return None
    has_swap_cap = (folder / "memory.swap.max").exists()
    return Caps(folder, shared_memory(), _most_threads(own) // 2, has_swap_cap)


def arrange_cgroup() -> None:
    """Call it before any other process starts. Where it cannot, it says why."""
    unit = _delegated_cgroup()
    controllers = set((unit / "cgroup.controllers").read_text().split())
    if missing := NEEDED - controllers:
        raise Unavailable(f"HQ's cgroup has no controller for {' or '.join(sorted(missing))}")
    if (unit / "cgroup.procs").read_text().split() != [str(os.getpid())]:
        raise Unavailable("HQ shares its cgroup with other programs")
    if not os.access(PERL, os.X_OK):
        raise Unavailable(f"there is no {PERL}")
    enable = " ".join(f"+{name}" for name in sorted(controllers & {*NEEDED, "cpu"}))
    try:
        # The kernel gives controllers only to the children of a cgroup that holds no process.
        (unit / PARTS).mkdir(exist_ok=True)
        (unit / PARTS / "cgroup.procs").write_text(str(os.getpid()))
        (unit / "cgroup.subtree_control").write_text(enable)
        (unit / SANDBOXES).mkdir(exist_ok=True)
        (unit / SANDBOXES / "cgroup.subtree_control").write_text(enable)
        (unit / SANDBOXES / "memory.max").write_text(str(shared_memory()))
        (unit / SANDBOXES / "pids.max").write_text(str(_most_threads(unit) * 3 // 4))
    except OSError as failure:
        raise Unavailable(f"HQ could not arrange {unit} ({failure.strerror})") from None
    caps.cache_clear()


def _most_threads(cgroup: Path) -> int:
    return min(caps_above(cgroup, "pids.max"), default=MOST_PROCESSES)


def _delegated_cgroup() -> Path:
    """Asks systemd, as the right to write proves nothing: root may write in any cgroup."""
    own = own_cgroup()
    if not own or not (own / "cgroup.controllers").exists():
        raise Unavailable("this host does not use cgroup v2")
    if own.suffix in (".service", ".scope") and (systemctl := shutil.which("systemctl")):
        manager = "--user" if f"user@{os.getuid()}.service" in own.parent.parts else "--system"
        command = [systemctl, manager, "show", "--property=Delegate", "--", own.name]
        if subprocess.run(command, capture_output=True).stdout.strip() == b"Delegate=yes":
            return own
    raise Unavailable("HQ has no cgroup of its own, which `hq service install` would give it")
