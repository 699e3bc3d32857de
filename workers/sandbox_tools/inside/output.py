"""A command's output: its start and end for the model, and the whole in a file."""

import os
import re
from contextlib import suppress

from hq_core.base.limits import BASH_LOG_BYTES, BASH_LOGS, BASH_OUTPUT_CHARACTERS, MIB

# A character takes up to four bytes.
EDGE_BYTES = 4 * BASH_OUTPUT_CHARACTERS
ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])"


class Output:
    def __init__(self, path: str) -> None:
        self.path = path
        self.size = 0
        self._start = self._end = b""
        self._file: int | None = None
        self._saved = 0

    @property
    def is_full(self) -> bool:
        return self.size > BASH_LOG_BYTES

    def add(self, chunk: bytes) -> None:
        if self.size <= EDGE_BYTES < self.size + len(chunk):
            self.keep()
        self.size += len(chunk)
        self._start += chunk[: EDGE_BYTES - len(self._start)]
        self._end = (self._end + chunk)[-EDGE_BYTES:]
        self._save(chunk)

    def keep(self) -> bool:
        """Starts the file, which short output never needs. Returns whether there is one."""
        if self._file is None and self.size <= EDGE_BYTES:
            with suppress(OSError):
                _drop_old_logs(os.path.dirname(self.path))
                self._file = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
                self._save(self._start)
        return self._file is not None

    def shown(self) -> str:
        start, end = _plain(self._start), _plain(self._end)
        if self.size <= EDGE_BYTES and len(start) <= BASH_OUTPUT_CHARACTERS:
            return start
        # The end gets more room, as that is where a build or a test run says what went wrong.
        room = BASH_OUTPUT_CHARACTERS * 3 // 8
        start, end = start[:room], end[room - BASH_OUTPUT_CHARACTERS :]
        if (cut := start.rfind("\n")) > room // 2:
            start = start[:cut]
        if (cut := end.find("\n")) < room // 2:
            end = end[cut + 1 :]
        return f"{start}\n[… The middle of {self.size:,} bytes is left out. {self._where()}]\n{end}"

    def _where(self) -> str:
        if self.keep() and self._saved == self.size:
            return f"Read or Grep the whole in {self.path}"
        if self._saved == BASH_LOG_BYTES:
            return f"The first {BASH_LOG_BYTES // MIB} MiB are in {self.path}"
        return "The whole could not be saved."

    def _save(self, chunk: bytes) -> None:
        if self._file is not None and (piece := chunk[: BASH_LOG_BYTES - self._saved]):
            with suppress(OSError):
                self._saved += os.write(self._file, piece)


def _plain(output: bytes) -> str:
    """Strips colours. A lone CR ends a line, as what it would overwrite may be data."""
    text = output.decode(errors="replace")
    if "\x1b" in text:
        text = re.sub(ESCAPES, "", text)
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")


def _drop_old_logs(folder: str) -> None:
    logs = sorted(os.scandir(folder), key=lambda log: log.stat(follow_symlinks=False).st_mtime_ns)
    for log in logs[: 1 - BASH_LOGS]:
        with suppress(OSError):
            os.unlink(log)
