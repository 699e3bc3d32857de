"""One call's line to the worker.

The worker sends a request, gets an answer, and sends one byte to say that it took the answer.
A line that closes without that byte means that the call was cancelled.
"""

import _thread
import json
import os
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
        # A name or a file that is not UTF-8 leaves surrogates, which no provider takes.
        self.text = text.encode(errors="replace").decode().replace("\0", "␀")
        self.failed, self.pictures, self.folder = failed, pictures or [], folder


class Call:
    def __init__(self, line: socket.socket) -> None:
        self.line = line

    def answer(self, answer: Answer) -> bool:
        """Returns whether the worker took it."""
        with suppress(OSError):
            self.line.sendall(json.dumps(vars(answer)).encode() + b"\n")
            return bool(self.line.recv(1))
        return False

    def end_when_abandoned(self) -> None:
        """Ends this process and its children as soon as the worker has done with the call."""

        def watch() -> None:
            with suppress(OSError):
                self.line.recv(1, socket.MSG_PEEK)
            os.killpg(0, signal.SIGKILL)

        os.setpgid(0, 0)
        _thread.start_new_thread(watch, ())
