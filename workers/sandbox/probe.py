"""Tries the sandbox, and says how to allow it where the host forbids it."""

import shlex
from datetime import timedelta
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import MIB
from workers.base.programs import program
from workers.sandbox.box import Box
from workers.sandbox.cgroup import arrange_cgroup
from workers.sandbox.host_limits import sandbox_memory

# A kernel setting, the value of it that forbids user namespaces, and one that allows them.
SWITCHES = (
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "16384"),
)
DOCKER_OPTIONS = " ".join(
    f"--security-opt {guard}=unconfined" for guard in ("seccomp", "apparmor", "systempaths")
)


def cap_sandboxes() -> str:
    """Has the kernel cap them where it can. Returns a line for the log."""
    limit = f"A sandbox may use {sandbox_memory() // MIB} MiB of memory"
    try:
        arrange_cgroup()
    except Unavailable as reason:
        return f"{limit}, held by a guard and not by the kernel: {reason}."
    return f"{limit}, held by the kernel."


def require_sandbox() -> None:
    """Also fetches ripgrep and finds the host's toolchains, so that a later run starts at once."""
    bubblewrap = program("sandbox", "bwrap")
    program("ripgrep", "rg")
    try:
        Box().run("true", timeout=timedelta(seconds=30))
    except Unavailable as failure:
        if fix := remedy(bubblewrap.resolve(), Path("/")):
            cause = str(failure).rpartition(": run ")[0]
            raise Unavailable(f"{cause}, and HQ runs no agent without it. {fix}") from None
        raise


def remedy(bubblewrap: Path, root: Path) -> str | None:
    """What to do on the host whose files are under `root`."""

    def is_set(name: str, value: str) -> bool:
        path = root / "proc/sys" / name.replace(".", "/")
        return path.exists() and path.read_text().strip() == value

    for name, forbids, allows in SWITCHES:
        if is_set(name, forbids):
            file = f"/etc/sysctl.d/90-hq-{name.partition('.')[2]}.conf"
            command = f"echo {name}={allows} | sudo tee {file} && sudo sysctl -p {file}"
            return f"Allow user namespaces on the host with:\n\n{command}"
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return f"Start the container with:\n\ndocker run {DOCKER_OPTIONS} ..."
    if is_set("kernel.apparmor_restrict_unprivileged_userns", "1"):
        # The profile is named after the path, so that each user's bubblewrap has one of its own.
        name = "hq" + "".join(c if c.isascii() and c.isalnum() else "-" for c in str(bubblewrap))
        profile = f'abi <abi/4.0>, profile {name} "{bubblewrap}" flags=(unconfined) {{ userns, }}'
        file = f"/etc/apparmor.d/{name}"
        command = f"echo {shlex.quote(profile)} | sudo tee {file} && sudo apparmor_parser -r {file}"
        return f"Have AppArmor allow this bubblewrap with:\n\n{command}"
    return None
