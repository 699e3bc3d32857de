"""Keeps a sandbox open. Each call arrives as a socket of its own, and gets a process of its own."""

import json
import os
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from hq_core.errors import Refused
from hq_core.limits import FILE_TOOL_MEMORY_BYTES
from workers.sandbox_tools.inside import command, edit, read, search
from workers.sandbox_tools.inside.call import Answer, Call

FILE_TOOLS: dict[str, Callable[..., Answer]] = {
    "Read": read.read,
    "Write": edit.write,
    "Edit": edit.edit,
    "Glob": search.glob,
    "Grep": search.grep,
}


def serve() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the calls' processes.
    # Process 1 is the last to go, so with this the worker can end the sandbox and see it ended.
    socket.send_fds(control, [b"."], [os.pidfd_open(1)])
    while handles := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=handles[0]) as line, suppress(BlockingIOError):
            if os.fork() == 0:
                try:
                    control.close()
                    _serve_call(line)
                finally:
                    os._exit(0)


def _serve_call(line: socket.socket) -> None:
    line.set_inheritable(False)
    with line.makefile("rb") as stream:
        request = json.loads(stream.readline())
    call, tool, arguments = Call(line), request["tool"], request["arguments"]
    try:
        _enter(request["folders"])
        if tool == "Bash":
            command.run(call, **arguments)
        else:
            resource.setrlimit(resource.RLIMIT_DATA, (FILE_TOOL_MEMORY_BYTES,) * 2)
            call.end_when_abandoned()
            call.answer(FILE_TOOLS[tool](**arguments))
    except Exception as failure:
        call.answer(Answer(_explained(failure), failed=True))


def _enter(folders: list[str]) -> None:
    """The first that still exists."""
    for folder in folders:
        with suppress(OSError):
            os.chdir(folder)
            os.environ["PWD"] = folder
            return


def _explained(failure: Exception) -> str:
    if isinstance(failure, Refused):
        return str(failure)
    if isinstance(failure, MemoryError):
        return "That takes more memory than a file tool may use. Use Bash."
    if isinstance(failure, OSError) and failure.filename:
        return f"{failure.filename}: {failure.strerror}."
    return f"That failed ({type(failure).__name__}: {failure})."
