"""Looking at the processes that a test has started. Any of them may end in the middle of a look."""

import atexit
import glob
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil


def until(probe, seconds=120):
    """It looks less often as the wait grows, so that looking does not slow what it waits for."""
    began = time.monotonic()
    while not (found := probe()):
        waited = time.monotonic() - began
        assert waited < seconds, f"waited {seconds} s"
        time.sleep(min(max(waited / 20, 0.02), 0.1))
    return found


def those(processes, fits):
    found = []
    for process in processes:
        with suppress(psutil.Error):
            if fits(process):
                found.append(process)
    return found


def working_in(folder):
    """The live processes whose working folder is under this one."""
    return those(psutil.process_iter(), lambda each: Path(each.cwd()).is_relative_to(folder))


def alive(processes):
    return those(processes, lambda each: each.is_running() and each.status() != "zombie")


def await_command(ancestor, line):
    """The process below this one that runs the command line."""

    def running():
        family = psutil.Process(ancestor.pid).children(recursive=True)
        return those(family, lambda each: each.cmdline() == line.split())

    return until(running)[0]


def await_file(home, name):
    """A file that an agent makes in its clone."""
    # Unlike `Path.glob`, this passes over a folder that another job removes meanwhile.
    pattern = f"scratch/*/clone-*/files/{name}"
    return home / until(lambda: glob.glob(pattern, root_dir=home))[0]  # noqa: PTH207


def free_port():
    """It stays bound, so the kernel gives it to nobody else. A server needs SO_REUSEADDR."""
    held = socket.socket()
    atexit.register(held.close)
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    held.bind(("127.0.0.1", 0))
    return held.getsockname()[1]
