"""A private server that runs exactly as long as some process uses it.

Each user holds `users.lock`, shared. Whoever finds the server down starts a keeper, which holds
`running.lock` and stops the server once it can have `users.lock` to itself.
"""

import fcntl
import hashlib
import os
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from hq_admin.servers.locks import lock_file, make_private_folder, try_lock
from hq_core.base.errors import Unavailable

SOCKET_PATH_BYTES = 107
START_SECONDS = 180
POLL_SECONDS = 0.005


class EmbeddedServer(ABC):
    name: str
    socket_name: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.log = self.folder / "log"
        self.sockets = self.folder / "run"
        self._users, self._running = self.folder / "users.lock", self.folder / "running.lock"
        self._keeper: subprocess.Popen[bytes] | None = None
        self._unawaited: subprocess.Popen[bytes] | None = None  # the keeper that `started` began
        # Postgres reads a comma or a quote in a socket folder as list syntax.
        path = os.fsencode(self.socket)
        if len(path) > SOCKET_PATH_BYTES or b"," in path or b'"' in path:
            self.sockets = Path("/tmp", f"hq-{hashlib.sha256(path).hexdigest()[:24]}")

    @classmethod
    def of(cls, home: Path) -> Self:
        make_private_folder(home)
        return cls(home / cls.name.lower())

    @property
    def socket(self) -> Path:
        return self.sockets / self.socket_name

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def prepare(self) -> list[str]:
        """Clears what a crash left, and gives the command line. No server is running."""

    def serves(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(os.fsencode(self.socket)) == 0

    @contextmanager
    def used(self) -> Iterator[str]:
        """Yields the URL. The last user to leave returns once the server has stopped."""
        with self.started():
            self.ensure_serving()
            yield self.url

    @contextmanager
    def started(self) -> Iterator[None]:
        """Like `used`, for a caller that has other work to do before `ensure_serving`."""
        with lock_file(self._users) as users:
            fcntl.flock(users, fcntl.LOCK_SH)
            try:
                self._claim_sockets()
                with lock_file(self._running) as running:
                    if try_lock(running):
                        self._unawaited = self._start_keeper(running)
                yield
            finally:
                self._leave(users)

    def ensure_serving(self) -> None:
        """Starts the server if it is down. Only for a caller that is inside `used` or `started`."""
        self._claim_sockets()
        deadline = time.monotonic() + START_SECONDS
        ours, self._unawaited = self._unawaited, None
        while not self.serves():
            if (ours and ours.poll()) or time.monotonic() > deadline:
                raise Unavailable(f"{self.name} did not start ({self._cause()}): see {self.log}.")
            with lock_file(self._running) as running:
                if try_lock(running) and not (ours and ours.wait()):
                    ours = self._start_keeper(running)
                    deadline = time.monotonic() + START_SECONDS
            time.sleep(POLL_SECONDS)

    def _claim_sockets(self) -> None:
        # The folder's mode is all the authentication there is, and anyone can make one in /tmp.
        self.sockets.mkdir(mode=0o700, exist_ok=True)
        found = self.sockets.lstat()
        if found.st_uid != os.geteuid() or found.st_mode & 0o077:
            raise Unavailable(f"{self.sockets} is not private to this user: remove it.")

    def _start_keeper(self, running: int) -> subprocess.Popen[bytes]:
        command = self.prepare()
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous"))
        with self.log.open("ab") as log:
            self._keeper = subprocess.Popen(
                [*keeper, str(self._users), str(running), str(self.sockets), *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env={"PATH": os.environ.get("PATH", os.defpath)},
                pass_fds=[running],
                # Ctrl-C in one user's terminal must not stop the server under the others.
                start_new_session=True,
            )
        return self._keeper

    def _cause(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines() or ["no output"]
        fatal = [line.partition("FATAL:")[2] for line in lines if "FATAL:" in line]
        return (fatal or lines)[-1].strip()

    def _leave(self, users: int) -> None:
        fcntl.flock(users, fcntl.LOCK_UN)
        while self.is_running():
            if not try_lock(users):
                # Other users remain, and this returns at once; or it waits out the keeper.
                fcntl.flock(users, fcntl.LOCK_SH)
                fcntl.flock(users, fcntl.LOCK_UN)
                break
            fcntl.flock(users, fcntl.LOCK_UN)
            time.sleep(POLL_SECONDS)
        if self._keeper:
            self._keeper.poll()

    def is_running(self) -> bool:
        if not self.folder.exists():
            return False
        with lock_file(self._running) as running:
            return not try_lock(running)
