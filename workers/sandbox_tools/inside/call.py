"""One call's line to the worker.

The worker sends a request, gets an answer, and sends one byte to say that it took the answer.
A line that closes without that byte means that the call was cancelled.
"""

import fcntl
import json
import os
import select
import signal
import socket
from contextlib import suppress


class Answer:
    def __init__(
        self,
        text: str,
        failed: bool = False,
        pictures: list[tuple[str, str]] | None = None,  # media type, content in base64
        folder: str | None = None,  # where a command ended
    ) -> None:
        self.text, self.failed, self.pictures, self.folder = text, failed, pictures or [], folder


class Call:
    def __init__(self, line: socket.socket) -> None:
        self.line = line

    def answer(self, answer: Answer) -> bool:
        """Returns whether the worker took it."""
        with suppress(OSError):
            fcntl.fcntl(self.line, fcntl.F_SETFL, 0)  # A long answer would raise SIGIO too.
            self.line.sendall(json.dumps(vars(answer)).encode() + b"\n")
            return bool(self.line.recv(1))
        return False

    def end_when_cancelled(self) -> None:
        """Has the kernel end this process's group, whatever it is doing, when the line closes."""
        fcntl.fcntl(self.line, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(self.line, fcntl.F_SETFL, os.O_ASYNC)
        if select.select([self.line], [], [], 0)[0]:
            signal.raise_signal(signal.SIGIO)
