"""The socket between `hq up` and one of its parts. Its closing tells a part that it is orphaned."""

import os
import signal
import socket
from contextlib import suppress
from enum import StrEnum

import psutil

MESSAGE_BYTES = 65536


class LinkMessage(StrEnum):
    # To a part, once: it has imported its code meanwhile.
    OPEN = "open"  # open the home, then serve
    SERVE = "serve"
    # From a part.
    OPENED = "opened"
    READY = "ready"
    UNAVAILABLE = "unavailable"  # with the sentence; a later start may work
    REFUSED = "refused"  # with the sentence; the admin must act


def send(link: socket.socket, word: LinkMessage, text: str = "") -> None:
    with suppress(ConnectionError):
        link.send(f"{word} {text}".encode(errors="replace")[:MESSAGE_BYTES])


def receive(link: socket.socket) -> tuple[LinkMessage | None, str]:
    """Reads one message and its text. None means that the other side has gone."""
    try:
        word, _, text = link.recv(MESSAGE_BYTES).decode(errors="replace").partition(" ")
    except ConnectionError:
        return None, ""
    return LinkMessage(word) if word else None, text


def kill_process_tree(leader: int) -> None:
    """Kills a part's process group, and descendants that have left it, as RQ's jobs do."""
    with suppress(psutil.NoSuchProcess):
        for process in psutil.Process(leader).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
