"""Looking at the processes that a test has started."""

import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

_held_ports = []


def until(probe, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"waited {seconds} s"
        time.sleep(0.02)
    return found


def working_in(folder):
    """The live processes whose working folder is under this one."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder):
                found.append(process)
    return found


def free_port():
    """It stays bound, so the kernel gives it to nobody else. SO_REUSEADDR lets a server have it."""
    held = socket.socket()
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", 0))
    _held_ports.append(held)
    return held.getsockname()[1]
