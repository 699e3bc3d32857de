"""The keeper: a tiny process that runs one server until nobody holds the users' lock.

The kernel drops a dead user's lock, so the server also stops after a `kill -9`. This file runs as
a script, on the standard library alone, to start at once and stay small.
"""

import ctypes
import fcntl
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

STOP = signal.SIGINT  # Postgres and Valkey both take it as "shut down cleanly, now".
STOP_SECONDS = 30
NOBODY = 65534
CLONE_NEWUSER = 0x10000000
PR_SET_PDEATHSIG = 1

libc = ctypes.CDLL(None, use_errno=True)


def stop_being_root() -> None:
    """Postgres refuses root. In a user namespace, root's files are ours under another number."""
    group = os.getegid()
    if libc.unshare(CLONE_NEWUSER):
        cause = os.strerror(ctypes.get_errno())
        sys.exit(f"FATAL: root needs a user namespace to run it, and got: {cause}")
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{NOBODY} 0 1")
    Path("/proc/self/gid_map").write_text(f"{NOBODY} {group} 1")


def stop_with_keeper() -> None:
    signal.signal(STOP, signal.SIG_DFL)
    libc.prctl(PR_SET_PDEATHSIG, STOP)


def keep(users_lock: str, running_lock: int, sockets: Path, command: list[str]) -> int:
    if os.geteuid() == 0:
        stop_being_root()
    users = os.open(users_lock, os.O_RDWR)
    # Every process of the server inherits the running lock, so it is free only when all are gone.
    server = subprocess.Popen(
        command, pass_fds=[running_lock], process_group=0, preexec_fn=stop_with_keeper
    )
    deserted = threading.Event()

    def stop_when_deserted() -> None:
        # This lock is held until the keeper ends. A newcomer waits, and then starts a new server.
        fcntl.flock(users, fcntl.LOCK_EX)
        deserted.set()
        with suppress(ProcessLookupError):
            os.killpg(server.pid, STOP)
        threading.Event().wait(STOP_SECONDS)
        server.kill()

    threading.Thread(target=stop_when_deserted, daemon=True).start()
    code = server.wait()
    if deserted.is_set():
        with suppress(OSError):
            sockets.rmdir()
    return code


if __name__ == "__main__":
    code = keep(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
    # A server that was killed has not failed to start, so whoever waits for it tries again.
    sys.exit(max(code, 0))
