"""Ends a sandbox that takes too much memory, too many threads or the last of the disk.

The kernel's own limits count one process at a time and exempt root, and HQ has a cgroup only
where systemd delegates one. So this runs beside each sandbox, out of its reach.
It is a script that needs only the standard library, to start quickly and stay small.
"""

import contextlib
import os
import select
import signal
import sys

SECONDS_BETWEEN_LOOKS = 0.1
MIB = 1024 * 1024
OUT_OF_DISK = "MiB of disk left"


def read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except OSError:  # The process has just ended.
        return b""


def total(pages: list[bytes], *names: bytes) -> int:
    """The sum of the named fields over pages from /proc."""
    values = (page.partition(b"\n%b:" % name)[2] for page in pages for name in names)
    return sum(int(value.split(None, 1)[0]) for value in values if value)


class Guard:
    def __init__(self, init: int, memory: int, threads: int, spare: int, disks: list[str]) -> None:
        self.proc = f"/proc/{init}/root/proc"
        self.memory, self.threads, self.spare, self.disks = memory, threads, spare, disks
        self.written = 0

    def excess(self) -> str | None:
        if os.path.samefile(self.proc, "/proc"):  # noqa: PTH121
            return None  # Until it is set up, it shows the host's processes.
        processes = [name for name in os.listdir(self.proc) if name.isdigit()]  # noqa: PTH208

        def pages(name: str) -> list[bytes]:
            return [read(f"{self.proc}/{process}/{name}") for process in processes]

        status = pages("status") if len(processes) <= self.threads else []
        if max(len(processes), total(status, b"Threads")) > self.threads:
            return f"ran more than {self.threads} processes and threads"
        # The quick sum counts a page once for each process that shares it; the slow one is exact.
        if total(status, b"RssAnon", b"RssShmem", b"VmSwap") * 1024 > self.memory:
            exact = total(pages("smaps_rollup"), b"Pss_Anon", b"Pss_Shmem", b"SwapPss")
            if exact * 1024 > self.memory:
                return f"used more than {self.memory // MIB} MiB of memory"
        # Writes add up over looks, as a slow writer fills a disk too. A non-writer is spared.
        if abs((written := total(pages("io"), b"write_bytes")) - self.written) > MIB:
            self.written = written
            for disk in map(os.statvfs, self.disks):
                if disk.f_bavail * disk.f_frsize < self.spare:
                    return f"kept writing with less than {self.spare // MIB} {OUT_OF_DISK}"
        return None


def end(launcher: int, init: int, excess: str) -> None:
    with contextlib.suppress(OSError):
        stderr = os.open(f"/proc/{launcher}/fd/2", os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK)
        os.write(stderr, f"\nHQ ended the sandbox: it {excess}.\n".encode())
    os.kill(init, signal.SIGKILL)  # The kernel then kills all the others.


def watch(launcher: int, init: int, guard: Guard) -> None:
    """Stdin is as in `watch.sh`: bubblewrap writes to it as it exits, and not if it is killed."""
    pause = 0.0
    while not select.select([0], [], [], pause)[0]:
        pause = SECONDS_BETWEEN_LOOKS
        with contextlib.suppress(OSError):  # It is starting or ending.
            if excess := guard.excess():
                end(launcher, init, excess)
                return
    if not os.read(0, 1):
        os.kill(init, signal.SIGKILL)


if __name__ == "__main__":
    memory, threads, spare, launcher, init = map(int, sys.argv[1:4] + sys.argv[-2:])
    watch(launcher, init, Guard(init, memory, threads, spare, sys.argv[4:-2]))
