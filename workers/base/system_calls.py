"""Linux calls that a Python built for old systems, such as conda-forge's, leaves out of `os`."""

import ctypes
import os
import signal

LIBC = ctypes.CDLL(None, use_errno=True)
# Calls this new have the same number on every processor.
PIDFD_SEND_SIGNAL = 424
PIDFD_OPEN = 434
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
MFD_CLOEXEC = 1


def process_handle(pid: int) -> int:
    """Opens a pidfd.

    It becomes readable when the process has ended, and never comes to mean another process.
    """
    return _checked(LIBC.syscall(*_words(PIDFD_OPEN, pid, 0)))


def kill_by_handle(handle: int) -> None:
    _checked(LIBC.syscall(*_words(PIDFD_SEND_SIGNAL, handle, signal.SIGKILL, 0, 0)))


def adopt_orphans() -> None:
    """A descendant whose parent ends becomes this process's child."""
    _checked(LIBC.prctl(*_words(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)))


def end_with_parent(by: signal.Signals = signal.SIGTERM) -> None:
    """This process gets the signal when its parent ends, even by SIGKILL."""
    _checked(LIBC.prctl(*_words(PR_SET_PDEATHSIG, by, 0, 0, 0)))


def memory_file() -> int:
    return _checked(LIBC.memfd_create(b"hq", MFD_CLOEXEC))


def _words(*numbers: int) -> list[ctypes.c_long]:
    return [ctypes.c_long(number) for number in numbers]


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
