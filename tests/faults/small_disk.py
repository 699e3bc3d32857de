"""A disk that is safe to fill: a capped tmpfs that only this run can see."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from hq_core.base.limits import SANDBOX_SPARE_DISK_BYTES

SIZE = 768 * 2**20 + SANDBOX_SPARE_DISK_BYTES
PLACE = "SMALL_DISK"
UNSHARE = (
    "setpriv", "--pdeathsig", "KILL",
    "unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc",
)  # fmt: skip
# The shell stays, as process 1, to reap orphans.
MOUNT_AND_RUN = f'mount -t tmpfs -o size={SIZE} small "${PLACE}" && "$@"; exit $?'


def on_small_disk(main):
    """Runs the command again in namespaces of its own, where it calls `main(folder, disk)`.

    No other process can be seen from there, and none outlives it.
    """
    if disk := os.environ.get(PLACE):
        sys.exit(main(Path(disk).parent, Path(disk)))
    with tempfile.TemporaryDirectory(prefix="hq-") as folder:
        (disk := Path(folder, "disk")).mkdir()
        command = [*UNSHARE, "sh", "-c", MOUNT_AND_RUN, "sh", sys.executable, *sys.orig_argv[1:]]
        sys.exit(subprocess.run(command, env=os.environ | {PLACE: str(disk)}).returncode)


def keep_full(disk, seconds):
    """Like a runaway log, it also takes whatever is freed meanwhile."""
    kinds = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    assert kinds.get(disk) == "tmpfs" and shutil.disk_usage(disk).total <= SIZE, "not a small disk"
    until = time.monotonic() + seconds
    with tempfile.TemporaryFile(dir=disk) as ballast:
        while time.monotonic() < until:
            end = os.fstat(ballast.fileno()).st_size
            with suppress(OSError):
                os.posix_fallocate(ballast.fileno(), end, min(shutil.disk_usage(disk).free, 2**24))
                continue
            time.sleep(0.01)
