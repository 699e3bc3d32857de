"""Runs an owner's command: no shell, an empty home, and only its own secrets and the proxy."""

import ctypes
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hq_core.base.errors import Refused
from hq_core.base.limits import COMMAND_OUTPUT_BYTES, DELIVERABLE_BYTES, KIB, MIB
from hq_core.base.proxy import proxy_variables
from hq_core.base.settings import Settings
from hq_core.base.storage.named_secrets import require_secret, setting_of
from hq_core.records.actions.definition import (
    POSTGRES,
    Definition,
    fill_placeholders,
    validate_arguments,
)
from workers.actions.secrets import known_secrets, own_credentials, redact
from workers.base.system_calls import process_handle

# This margin is longer than the longest form of any secret.
MARGIN_BYTES = 256 * KIB
KEPT_BYTES = COMMAND_OUTPUT_BYTES + MARGIN_BYTES
PUNCH_HOLE = 3  # for fallocate, with the size kept
LOOK_SECONDS = 0.05
QUERY_PROGRAM = (sys.executable, "-I", str(Path(__file__).with_name("query.py")))


@dataclass(frozen=True)
class CommandResult:
    exit_code: int | None  # None when HQ ended it; negative when a signal did
    output: bytes
    errors: str = ""

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")


class Runner:
    """Refuses at once if a secret is missing. Every secret is blanked in what it returns."""

    def __init__(self, settings: Settings, definition: Definition, scratch: Path) -> None:
        known = known_secrets(settings)
        self._definition, self._scratch = definition, scratch
        self._hidden = [*known.values(), *own_credentials(settings)]
        self._env = bare_environment() | {
            variable: known.get(name) or require_secret(settings, setting_of(name))
            for variable, name in definition.secrets.items()
        }

    def look_up(self, arguments: Mapping[str, str]) -> CommandResult:
        """Runs a lookup. Returns its whole output, with its standard error kept apart."""
        validate_arguments(self._definition, arguments)
        with self._file() as output, self._file() as errors:
            code = self._run(self._definition.words, arguments, None, output, errors, bounded=True)
            if _size(output) + _size(errors) > DELIVERABLE_BYTES:
                raise Refused(f"It gave over {DELIVERABLE_BYTES // MIB} MiB: ask for less.")
            if code is None:
                raise Refused(f"It took over {self._definition.seconds} s: ask for less.")
            output.seek(0)
            said = self._end_of(errors).decode(errors="replace")
            return CommandResult(code, redact(output.read(), self._hidden), said)

    def act(
        self, words: Sequence[str], values: Mapping[str, str], folder: Path | None
    ) -> CommandResult:
        """Runs an action, and returns the end of its output.

        `Refused` means that it never started.
        """
        with self._file() as output:
            code = self._run(words, values, folder, output, output, bounded=False)
            return CommandResult(code, self._end_of(output))

    def _run(
        self,
        words: Sequence[str],
        values: Mapping[str, str],
        folder: Path | None,
        output: IO[bytes],
        errors: IO[bytes],
        *,
        bounded: bool,
    ) -> int | None:
        argv = [fill_placeholders(word, values) for word in words]
        if words[0] == POSTGRES:
            argv[:1] = QUERY_PROGRAM
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as home:
            try:
                process = subprocess.Popen(
                    argv, cwd=folder or home, env={"HOME": home} | self._env,
                    stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True,
                )  # fmt: skip
            except OSError as failure:
                raise Refused(f"{words[0]} could not start ({failure.strerror}).") from None
            deadline = time.monotonic() + self._definition.seconds
            with process, os.fdopen(process_handle(process.pid)) as handle:
                exited, ended = select.poll(), False
                exited.register(handle, select.POLLIN)
                try:
                    while not (ended := bool(exited.poll(LOOK_SECONDS * 1000))):
                        if not bounded:
                            _discard_old_output(output)
                        too_much = bounded and _size(output) + _size(errors) > DELIVERABLE_BYTES
                        if too_much or time.monotonic() > deadline:
                            break
                finally:
                    # An action that ended by itself may leave a server running on purpose.
                    if bounded or not ended:
                        with suppress(ProcessLookupError):
                            os.killpg(process.pid, signal.SIGKILL)
            return process.returncode if ended else None

    def _file(self) -> IO[bytes]:
        """A file with no name, so that output which is not yet redacted outlives no crash."""
        return tempfile.TemporaryFile(dir=self._scratch)

    def _end_of(self, file: IO[bytes]) -> bytes:
        start = max(0, _size(file) - KEPT_BYTES)
        kept = os.pread(file.fileno(), KEPT_BYTES, start)
        # The cut may have split a secret, so what follows it is dropped too.
        return redact(kept, self._hidden)[MARGIN_BYTES if start else 0 :]


def bare_environment() -> dict[str, str]:
    # A relative entry would find programs among an agent's files.
    path = os.pathsep.join(each for each in os.get_exec_path() if each.startswith("/"))
    return {"PATH": path, "LANG": "C.UTF-8", **proxy_variables(os.environ)}


def _discard_old_output(file: IO[bytes]) -> None:
    """Frees all but the end of the output.

    So an action that prints without end neither fills the disk nor is cut short.
    """
    if (unread := _size(file) - KEPT_BYTES) > 0:
        ctypes.CDLL(None).fallocate(file.fileno(), PUNCH_HOLE, *map(ctypes.c_int64, (0, unread)))


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size
