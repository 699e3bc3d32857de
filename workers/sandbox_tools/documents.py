"""Python with the libraries for documents, for a task that has no surface.

It is a large download, so `python` in the sandbox is a script that asks the worker for it on
first use. A task that never starts Python never waits.
"""

import shlex
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hq_core.base.errors import Unavailable
from workers.base.programs import program, programs_folder
from workers.network.egress import listening
from workers.sandbox.box import Box, Mount
from workers.sandbox_tools.equipment import LAUNCHER

GROUP = "documents"
FOLDER = "/run/hq/documents"
PROGRAMS = ("python", "python3", "pip", "pip3")
ASK = f"""
import socket, sys
line = socket.socket(socket.AF_UNIX)
line.connect("{FOLDER}/fetch")
sys.exit(line.makefile().read() or 0)
"""
# If the download fails, the host's own Python still serves a script that needs no library.
SCRIPT = """#!/bin/sh
if [ -e {prefix}/.whole ] || {launcher}/hq-tools -ISc {ask}; then
    exec {prefix}/bin/{name} "$@"
fi
PATH={path} exec {name} "$@"
"""


@contextmanager
def with_documents(box: Box, scratch: Path) -> Iterator[Box]:
    prefix, folder = programs_folder() / GROUP, Path(tempfile.mkdtemp(dir=scratch))
    (folder / "bin").mkdir()
    values = {"prefix": str(prefix), "launcher": LAUNCHER, "ask": ASK, "path": box.env["PATH"]}
    for name in PROGRAMS:
        script = folder / "bin" / name
        script.write_text(SCRIPT.format(name=name, **{k: shlex.quote(values[k]) for k in values}))
        script.chmod(0o755)
    env = {
        "PATH": f"{FOLDER}/bin:{box.env['PATH']}",
        "RL_TTFSearchPath": str(prefix / "fonts"),  # where ReportLab finds a font by its name
        "PYTHONDONTWRITEBYTECODE": "1",  # Every file in the workspace is delivered.
    }
    with listening(folder / "fetch") as listener:
        threading.Thread(target=_fetch_when_asked, args=(listener,), daemon=True).start()
        try:
            yield replace(box, mounts=(*box.mounts, Mount(folder, FOLDER)), env={**box.env, **env})
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def _fetch_when_asked(listener: socket.socket) -> None:
    """A failure is kept for the run, so that no later command waits for it again."""
    failure = ""
    with suppress(OSError):
        while True:
            with listener.accept()[0] as line, suppress(OSError):
                try:
                    if not failure:
                        program(GROUP, "python")
                except (Unavailable, OSError) as outage:
                    failure = f"[This Python lacks the libraries for documents. {outage}]"
                line.sendall(failure.encode())
