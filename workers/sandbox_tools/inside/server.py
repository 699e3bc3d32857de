"""Keeps a sandbox open. Each call arrives as a socket of its own, and gets a process of its own."""

import json
import os
import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from hq_core.base.errors import Refused
from hq_core.base.limits import FILE_TOOL_MEMORY_BYTES
from workers.base.system_calls import process_handle
from workers.sandbox_tools.inside import command, edit, find_files, grep, hand_out, read
from workers.sandbox_tools.inside.call import Answer, Call

FILE_TOOLS: dict[str, Callable[..., Answer]] = {
    "Read": read.read,
    "Write": edit.write,
    "Edit": edit.edit,
    "Glob": find_files.glob,
    "Grep": grep.grep,
    "hand_out": hand_out.hand_out,
}


def serve() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the calls' processes.
    # Process 1 is the last to go, so with this the worker can end the sandbox and see it ended.
    socket.send_fds(control, [b"."], [process_handle(1)])
    while handles := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=handles[0]) as line, suppress(BlockingIOError):
            if os.fork() == 0:
                try:
                    os.setpgid(0, 0)
                    control.close()
                    _serve_call(line)
                finally:
                    # A search that has found enough leaves ripgrep at work in this group.
                    os.killpg(0, signal.SIGKILL)


def _serve_call(line: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    line.set_inheritable(False)
    with line.makefile("rb") as stream:
        request = json.loads(stream.readline())
    call, tool, arguments = Call(line), request["tool"], request["arguments"]
    try:
        folder, home = request["folder"], request["home"]
        in_place = _enter(folder)
        if not in_place:
            _enter(home)
        if tool == "Bash" and not in_place:
            # In another folder, the same command could do harm.
            text = f"Not run, as the folder {folder} is gone. The folder is now {home}"
            call.answer(Answer(text, failed=True, folder=home))
        elif tool == "Bash":
            command.run(call, home=home, **arguments)
        elif tool == "screenshot":  # A browser could not start within a file tool's memory.
            from workers.sandbox_tools.inside.screenshot import screenshot

            call.end_when_cancelled()
            call.answer(screenshot(**arguments))
        else:
            resource.setrlimit(resource.RLIMIT_DATA, (FILE_TOOL_MEMORY_BYTES,) * 2)
            call.end_when_cancelled()
            call.answer(FILE_TOOLS[tool](**arguments))
    except Exception as failure:
        call.answer(Answer(_explained(failure), failed=True))


def _enter(folder: str) -> bool:
    try:
        os.chdir(folder)
    except OSError:
        return False
    os.environ["PWD"] = folder
    return True


def _explained(failure: Exception) -> str:
    if isinstance(failure, Refused):
        return str(failure)
    if isinstance(failure, MemoryError):
        return "That takes more memory than a file tool may use. Use Bash."
    if isinstance(failure, OSError) and failure.filename:
        return f"{failure.filename}: {failure.strerror}."
    return f"That failed ({type(failure).__name__}: {failure})."
