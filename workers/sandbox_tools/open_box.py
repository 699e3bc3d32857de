"""One running sandbox that serves tool calls, seen from the worker."""

import asyncio
import os
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from hq_core.base.errors import Unavailable
from hq_core.base.limits import KIB
from workers.base.descendants import DEATH_SECONDS
from workers.base.system_calls import kill_by_handle
from workers.sandbox.capture import START_TIME
from workers.sandbox_tools.inside.processes import children_by_parent, status, with_descendants


class OpenBox:
    def __init__(self, argv: list[str]) -> None:
        """Call it in the event loop's own thread, as the sandbox dies with the calling thread."""
        self._control, theirs = socket.socketpair()
        self._control.setblocking(False)
        self._init: int | None = None  # a handle on process 1 inside
        self._proc = ""
        self._services: set[int] = set()
        self._last_words = b""
        self._closing = asyncio.Lock()
        self._closed = False
        try:
            with theirs:
                self._process = subprocess.Popen(
                    argv,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    env={},
                    process_group=0,
                )
        except OSError as failure:
            self._control.close()
            raise _not_started(str(failure)) from failure

    async def wait_until_ready(self) -> None:
        if await _readable(self._control.fileno(), START_TIME.total_seconds()):
            handles = socket.recv_fds(self._control, 1, 1)[1]
            self._init = next(iter(handles), None)
        with suppress(OSError):
            if self._init is not None:
                os.set_inheritable(self._init, False)
                about = Path(f"/proc/self/fdinfo/{self._init}").read_text()
                self._proc = f"/proc/{about.partition('Pid:')[2].split()[0]}/root/proc"
                # Process 2 serves the calls, and whatever else runs by now is a service.
                self._services = set(children_by_parent(self._proc).get(1, [])) - {2}
                return
        await self.close()
        raise _not_started(self.final_output or "it gave no reason")

    @property
    def alive(self) -> bool:
        """The server inside says nothing after its start, so anything to read is its end."""
        try:
            self._control.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return True
        except OSError:
            pass
        return False

    @property
    def final_output(self) -> str:
        return self._last_words.decode(errors="replace").strip().rpartition("\n")[2][-300:]

    async def dies_within(self, seconds: float) -> bool:
        # The handle is copied, as calls side by side cannot wait on the same one.
        if self.alive:
            with self._control.dup() as control:
                await _readable(control.fileno(), seconds)
        return not self.alive

    def connect(self) -> socket.socket:
        """Opens a socket for one call.

        It has no path, so an agent cannot point it at anything else.
        """
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # The line is then found closed.
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        return ours

    def work_done(self) -> int:
        """Measures the sandbox's activity without its services, as an idle server never rests."""
        try:
            children = children_by_parent(self._proc)
        except OSError:
            return 0
        roots = [process for process in children.get(1, []) if process not in self._services]
        total = 0
        for process in with_descendants(roots, children):
            with suppress(OSError):
                total += sum(map(int, status(self._proc, process)[11:15]))
                moved = Path(f"{self._proc}/{process}/io").read_bytes().split()
                total += sum(map(int, moved[1:4:2]))
        return total

    async def close(self) -> None:
        async with self._closing:
            if self._closed:
                return
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
            self._process.kill()
            if self._init is not None:
                with suppress(ProcessLookupError):
                    kill_by_handle(self._init)
                await _readable(self._init, DEATH_SECONDS)
            assert self._process.stderr
            errors = self._process.stderr.fileno()
            while await _readable(errors, DEATH_SECONDS) and (said := os.read(errors, 64 * KIB)):
                self._last_words = (self._last_words + said)[-KIB:]
            self._closed, self._proc = True, ""
            self._process.wait()
            self._process.stderr.close()
            self._control.close()
            if self._init is not None:
                os.close(self._init)


async def _readable(handle: int, seconds: float) -> bool:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(handle, ready.set)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await ready.wait()
        return ready.is_set()
    finally:
        loop.remove_reader(handle)


def _not_started(cause: str) -> Unavailable:
    return Unavailable(f"The sandbox could not start ({cause}): run `hq doctor`.")
