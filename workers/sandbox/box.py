"""A bubblewrap sandbox: no network, no inherited variable, only the folders that are named."""

import os
import shlex
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import (
    SANDBOX_FILE_BYTES,
    SANDBOX_SPARE_DISK_BYTES,
    SANDBOX_THREADS,
    SANDBOX_TMP_BYTES,
)
from hq_core.records.delivery.recipe import Outcome
from workers.base.programs import program
from workers.sandbox.capture import capture
from workers.sandbox.cgroup import caps
from workers.sandbox.host import host
from workers.sandbox.host_limits import sandbox_memory
from workers.sandbox.secrets import cover

# Fixed paths keep what `setup` installs valid in every run, and prompts the same for the cache.
WORKSPACE = "/workspace"
HOME = "/home/agent"

TIMED_OUT = 124
STARTED = "[the sandbox has started]"
ENTER = Path(__file__).with_name("enter.sh").read_text()
WATCH, GUARD = Path(__file__).with_name("watch.sh"), Path(__file__).with_name("guard.py")
ISOLATION = (
    "--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000",
    "--hostname", "sandbox", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
    "--clearenv", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev",
)  # fmt: skip
# Root owns the host's device nodes, and so could change their modes even with no capability.
# bubblewrap cannot make a device read-only and usable, but it keeps a mount that already is.
DEVICES_READ_ONLY = """
mount -no remount,bind,ro /dev || exit
[ -c /proc/self/fd/0 ] && exec </dev/null
unset PWD; exec "$@"
"""
BASE_ENV = {"HOME": HOME, "USER": "agent", "SHELL": "/bin/bash", "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Limits:
    memory_bytes: int | None = None  # where less will do than the host allows
    threads: int = SANDBOX_THREADS
    file_bytes: int = SANDBOX_FILE_BYTES
    tmp_bytes: int = SANDBOX_TMP_BYTES
    spare_disk_bytes: int = SANDBOX_SPARE_DISK_BYTES

    @property
    def allowed_memory(self) -> int:
        return min(self.memory_bytes or sandbox_memory(), sandbox_memory())

    @property
    def kernel_threads(self) -> int:
        """The kernel's bound lies above the guard's, which can say why the run ended."""
        return 2 * self.threads


@dataclass(frozen=True)
class Daemon:
    """A server that starts inside. The command waits until it has logged `ready`."""

    name: str
    ready: str
    command: tuple[str, ...]


@dataclass(frozen=True)
class Box:
    """Describes a sandbox. Each command gets a fresh one, which dies with that command."""

    mounts: tuple[Mount, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    bridges: Mapping[int, Path] = field(default_factory=dict)  # loopback port -> host unix socket
    cwd: str = WORKSPACE
    daemons: tuple[Daemon, ...] = ()
    covered: tuple[Path, ...] = ()  # secrets inside folders that are mounted at their own path
    limits: Limits = Limits()
    plain: bool = False  # for git, tar and the like: no toolchains, and so a quicker start

    def argv(self, command: Sequence[str]) -> list[str]:
        """The host command line that runs `command` inside. It dies with the thread that ran it.

        Start it in a process group of its own. To end it, kill that one process and not its group.
        """
        return self._argv(command, announcement="")

    def run(self, script: str, *arguments: str, timeout: timedelta) -> Outcome:
        """Runs a shell script to its end. `arguments` are its `$1`, `$2`, and so stay data."""
        argv = self._argv(["/bin/bash", "-c", script, "bash", *arguments], STARTED)
        began = time.monotonic()
        ended = capture(argv, STARTED.encode(), timeout)
        seconds = time.monotonic() - began
        if not ended.started:
            cause = ended.output.strip().rpartition("\n")[2] or "it gave no reason"
            raise Unavailable(f"The sandbox could not start ({cause}): run `hq doctor`.")
        exit_code, output = ended.exit_code, ended.output
        if exit_code is None:
            exit_code = TIMED_OUT
            output += f"\nHQ ended the command: it timed out after {timeout.total_seconds():g} s.\n"
        return Outcome(command=script, exit_code=exit_code, output=output, seconds=seconds)

    def _argv(self, command: Sequence[str], announcement: str) -> list[str]:
        # bubblewrap stays as process 1 inside, where its own environment can be read: `env -i`.
        return [
            "/usr/bin/env", "-i", "/bin/bash", "--norc", "-c", self._outside(), "launcher",
            str(program("sandbox", "bwrap")), "--json-status-fd", "3", *ISOLATION, *self._layout(),
            "--chdir", self.cwd, "--",
            "/bin/bash", "--norc", "-pc", self._inside(announcement), "sandbox", *command,
        ]  # fmt: skip

    def _outside(self) -> str:
        limits = self.limits
        disks = [mount.source for mount in self.mounts if mount.writable]
        bounds = (limits.allowed_memory, limits.threads, limits.spare_disk_bytes)
        guard = shlex.join(map(str, (sys.executable, "-IS", GUARD, *bounds, *disks)))
        watch, wrappers = f"/bin/bash {shlex.quote(str(WATCH))} $$ {guard}", []
        if kernel := caps():
            wrappers += kernel.launcher(limits.allowed_memory, limits.kernel_threads)
        if os.getuid() == 0:
            # The kernel lets root fork without end, so the guard must get a processor first.
            watch = f"nice -n -20 {watch}"
            wrappers += ["unshare", "-Urm", "sh", "-c", DEVICES_READ_ONLY, "sh"]
        # The watcher is made an orphan, so that it outlives a kill of a worker's descendants. Its
        # pipe is opened both ways, so that bubblewrap gets no SIGPIPE once the watcher has gone.
        return (
            "PATH=/usr/local/bin:/usr/bin:/bin\n"
            f"exec 3<> >({watch} <&0 >/dev/null 2>&1 &)\n"
            "echo 1000 >/proc/self/oom_score_adj\n"
            f'exec -c {shlex.join(wrappers)} "$@"'
        )

    def _layout(self) -> list[str]:
        layout: list[str] = []
        targets = {mount.target for mount in self.mounts}
        tmp_bytes = min(self.limits.tmp_bytes, self.limits.allowed_memory)
        for folder in ("/tmp", "/dev/shm", HOME, WORKSPACE):
            if folder not in targets:
                layout += ["--size", str(tmp_bytes), "--tmpfs", folder]
        layout += ["--dir", "/var", "--symlink", "/tmp", "/var/tmp"]
        # HOME comes first, as the host's toolchains may lie under a folder of the same name.
        mounts = [mount for mount in self.mounts if mount.target == HOME]
        layout += [*_bound(mounts), *host().system]
        if not (self.plain and host().has_system_git):
            layout += host().for_building
        mounts = [mount for mount in self.mounts if mount.target != HOME]
        if self.bridges:
            programs = program("sandbox", "socat").parent.parent
            mounts += [Mount(programs, "/run/hq/bridge")]
            mounts += [Mount(socket, f"/run/hq/{port}") for port, socket in self.bridges.items()]
        layout += _bound(mounts)
        for secret in self.covered:
            layout += cover(secret)
        for name, value in {**BASE_ENV, **host().env, **self.env}.items():
            layout += ["--setenv", name, value]
        # /dev and / are in memory with no bound of their own, so they become read-only.
        return [*layout, "--remount-ro", "/dev", "--remount-ro", "/"]

    def _inside(self, announcement: str) -> str:
        lines = [ENTER, f"ulimit -u {self.limits.kernel_threads} 2>/dev/null"]
        lines += [f"ulimit -c 0 -f {self.limits.file_bytes // 1024} 2>/dev/null"]
        for daemon in (*map(_bridge, self.bridges), *self.daemons):
            lines += [shlex.join(["daemon", daemon.name, daemon.ready, *daemon.command])]
        if announcement:
            lines += [shlex.join(["printf", announcement])]
        return "\n".join([*lines, 'exec "$@"'])


def _bound(mounts: list[Mount]) -> list[str]:
    return [
        word
        for mount in mounts
        for word in ("--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target)
    ]


def _bridge(port: int) -> Daemon:
    listen = f"TCP4-LISTEN:{port},bind=127.0.0.1,fork,nodelay,backlog=512"
    socat = ("/run/hq/bridge/bin/socat", "-d", "-d", "-t", "30", "-b", "65536")
    return Daemon("The bridge", "listening on", (*socat, listen, f"UNIX-CONNECT:/run/hq/{port}"))
