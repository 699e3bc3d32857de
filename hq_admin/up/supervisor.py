"""Keeping the parts and the embedded servers running."""

import select
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import psutil
import structlog

from hq_admin.servers.embedded import EmbeddedServer
from hq_admin.up.child import Child
from hq_admin.up.link import LinkMessage, kill_process_tree, receive, send
from hq_core.base.errors import HQError, Unavailable

# This part opens the home, because it has the code for that loaded anyway.
OPENER = "dispatcher"
LOOK_SECONDS = 0.5
HEARTBEAT_LOOK_SECONDS = 3
STOP_SECONDS = 20
STARTS_BEFORE_GIVING_UP = 3

log = structlog.get_logger()


class Supervisor:
    def __init__(self, servers: Sequence[EmbeddedServer]) -> None:
        self._servers = servers
        self._children: list[Child] = []
        self._opened = self._up = False
        self._looked_at = time.monotonic()

    def start(self, parts: Iterable[str]) -> None:
        """The parts import the rest of their code side by side, and serve once the home is open."""
        for name in parts:
            self._children.append(Child(name))
            self._send_order(self._children[-1])

    def watch(self, announce: Callable[[], None]) -> None:
        """Ends only by an exception: a stop signal's, or a fault that the admin must fix."""
        while True:
            links = [child.link for child in self._running()]
            select.select(links, [], [], LOOK_SECONDS)
            self._restart_servers()
            self._kill_frozen()
            for child in self._children:
                self._check_child(child)
            if not self._up and all(child.ready for child in self._children):
                self._up = True
                announce()

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        try:
            for child in self._running():
                with suppress(psutil.NoSuchProcess):
                    child.process.terminate()
            for child in self._running():
                child.exit_code(deadline - time.monotonic())
        finally:
            for child in self._running():
                child.reap()

    def _running(self) -> list[Child]:
        return [child for child in self._children if child.restart_at is None]

    def _send_order(self, child: Child) -> None:
        if self._opened:
            send(child.link, LinkMessage.SERVE)
        elif child.name == OPENER:
            send(child.link, LinkMessage.OPEN)

    def _restart_servers(self) -> None:
        for server in self._servers:
            if not server.is_running():
                log.warning("starting again", server=server.name)
                try:
                    server.ensure_serving()
                except Unavailable as failure:
                    log.error(str(failure))
                    time.sleep(LOOK_SECONDS)

    def _kill_frozen(self) -> None:
        """Kills the frozen parts. Each is then started again, like any part that has died."""
        if time.monotonic() - self._looked_at >= HEARTBEAT_LOOK_SECONDS:
            self._looked_at = time.monotonic()
            for child in self._running():
                if child.heartbeat.is_frozen(child.process.pid):
                    log.warning("froze", name=child.name)
                    kill_process_tree(child.process.pid)

    def _check_child(self, child: Child) -> None:
        if child.restart_at is not None:
            if time.monotonic() >= child.restart_at:
                child.start()
                self._send_order(child)
            return
        # The exit code is read first, so that a dead part's last messages are read before it is
        # reaped.
        ended = child.exit_code() is not None
        while select.select([child.link], [], [], 0)[0]:
            word, text = receive(child.link)
            if word is None:
                # The link closes while Python winds up, a moment before the exit code is there.
                child.exit_code(2)
                ended = True
                break
            self._read_messages(child, word, text)
        if ended:
            pause = child.reap()
            code = child.exit_code()
            if not self._up and child.failures >= STARTS_BEFORE_GIVING_UP:
                raise HQError(f"The {child.name} keeps ending with code {code}: see the log above.")
            log.warning("ended; starting again", name=child.name, code=code, pause=pause)

    def _read_messages(self, child: Child, word: LinkMessage, text: str) -> None:
        if word is LinkMessage.READY:
            child.ready = True
        elif word is LinkMessage.OPENED:
            self._opened = True
            for other in self._running():
                if other is not child:
                    self._send_order(other)
        elif word is LinkMessage.UNAVAILABLE and self._up:
            log.error(text, name=child.name)
        else:
            raise HQError(text)
