"""A bubblewrap sandbox: no network, no inherited variable, only the folders that are named."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from hq_core.delivery.recipe import Outcome
from workers.programs import program

# Fixed paths keep what `setup` installs valid in every run, and prompts the same for the cache.
WORKSPACE = "/workspace"
HOME = "/home/agent"


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Box:
    """A description. Each command started from it gets a fresh sandbox, which dies with it."""

    mounts: tuple[Mount, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    bridges: Mapping[int, Path] = field(default_factory=dict)  # loopback port -> host unix socket
    cwd: str = WORKSPACE

    def argv(self, command: Sequence[str]) -> list[str]:
        """The host command line that runs `command` inside."""
        argv = [str(program("sandbox", "bwrap")), "--unshare-all", "--die-with-parent"]
        argv += ["--new-session", "--cap-drop", "ALL", "--clearenv", "--proc", "/proc"]
        argv += ["--dev", "/dev", "--tmpfs", "/tmp", "--dir", HOME, "--dir", WORKSPACE]
        for folder in ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"):
            argv += ["--ro-bind-try", folder, folder]
        for mount in self.mounts:
            argv += ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]
        for name, value in {"PATH": "/usr/bin:/bin", "HOME": HOME, **self.env}.items():
            argv += ["--setenv", name, value]
        if self.bridges:
            socat = program("sandbox", "socat")
            argv += ["--ro-bind", str(socat.parent.parent), str(socat.parent.parent)]
            script = ""
            for port, socket in self.bridges.items():
                argv += ["--bind", str(socket), f"/run/{port}.sock"]
                script += f'"$0" TCP-LISTEN:{port},fork,nodelay UNIX:/run/{port}.sock & '
            command = ["sh", "-c", script + 'exec "$@"', str(socat), *command]
        return [*argv, "--chdir", self.cwd, "--", *command]

    def run(self, script: str, *arguments: str, timeout: timedelta) -> Outcome:
        """Runs a shell script to its end. `arguments` are its `$1`, `$2`, and so stay data."""
        began = time.monotonic()
        done = subprocess.run(
            self.argv(["bash", "-c", script, "bash", *arguments]),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={},
            timeout=timeout.total_seconds(),
        )
        output = done.stdout.decode(errors="replace")
        seconds = time.monotonic() - began
        return Outcome(command=script, exit_code=done.returncode, output=output, seconds=seconds)
