"""How the file tools open, decode and save a file."""

import codecs
import errno
import io
import os
import signal
import stat
from contextlib import suppress

from hq_core.base.errors import Refused

# UTF-32 comes first, as its little-endian mark begins with that of UTF-16.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
GUESSED = "The file is not UTF-8, so it is taken as cp1252. Set encoding if it is another."
KINDS = {stat.S_IFDIR: "a folder", stat.S_IFIFO: "a pipe", stat.S_IFSOCK: "a socket"}


class Encoding:
    """A byte order mark decides, and then the name that the model gave."""

    def __init__(self, sample: bytes, named: str = "") -> None:
        self.mark = next((mark for mark in MARKS if sample.startswith(mark)), b"")
        known = MARKS.get(self.mark) or _codec(named)
        self.is_binary = not known and b"\0" in sample[:8192]
        self.is_guess = not known and not _mostly_utf8(sample)
        self.name = known or ("cp1252" if self.is_guess else "utf-8")
        # Either way, bytes that mean nothing in the encoding are written back as they were.
        wide = self.name.startswith(("utf-16", "utf-32"))
        self._errors = "surrogatepass" if wide else "surrogateescape"

    def decode(self, content: bytes) -> str:
        return content[len(self.mark) :].decode(self.name, self._errors)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, self._errors)


def _codec(named: str) -> str:
    """The codec of that name, or none for UTF-8, which models name out of habit."""
    try:
        "a".encode(named or "utf-8")
    except (LookupError, ValueError):
        raise Refused(f"There is no encoding called {named}.") from None
    name = codecs.lookup(named or "utf-8").name
    # With no mark, Python would add one on writing.
    return {"utf-8": "", "utf-8-sig": "", "utf-16": "utf-16-le"}.get(name, name)


def _mostly_utf8(sample: bytes) -> bool:
    """A stray byte does not make a UTF-8 file something else."""
    if sample.isascii():
        return True
    text = sample.decode(errors="replace")
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    return 2 * broken <= len(text) - len(text.encode("ascii", "ignore"))


def located(path: str) -> str:
    if "\0" in path:
        raise Refused("A path cannot hold a NUL character.")
    return os.path.join(os.environ["PWD"], os.path.expanduser(path).removeprefix("./"))


def open_file(path: str) -> io.BufferedReader:
    """Opens only a regular file, as a pipe or a device might never end."""
    try:
        kind = stat.S_IFMT(os.stat(path).st_mode)
    except FileNotFoundError:
        raise missing(path) from None
    if kind != stat.S_IFREG:
        raise Refused(f"{path} is {KINDS.get(kind, 'a device')}, not a file.")
    return open(path, "rb")


def missing(path: str) -> Refused:
    import difflib

    if os.path.islink(path):
        return Refused(f"{path} is a link to {os.readlink(path)}, which does not exist.")
    folder, name = os.path.split(path.rstrip("/"))
    while not os.path.isdir(folder):
        folder, name = os.path.split(folder)
    alike = []
    with suppress(OSError):
        alike = difflib.get_close_matches(name, os.listdir(folder)[:5000], cutoff=0.7)
    hint = f" Similar in {folder}: {', '.join(alike)}" if alike else ""
    return Refused(f"{path} does not exist.{hint}")


def save(path: str, content: bytes) -> None:
    """Saves a file atomically, through any link, and keeps its mode."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    draft = f"{folder}/.hq-{os.urandom(6).hex()}"
    # From here on the call ignores a cancellation, which would leave the draft behind.
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        exists = os.path.lexists(target)
        if exists:
            os.close(os.open(target, os.O_WRONLY))  # A rename would pass over a read-only mode.
        else:
            os.makedirs(folder, exist_ok=True)
        with open(draft, "xb") as file:
            file.write(content)
        if exists:
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    except OSError as failure:
        with suppress(OSError):
            os.unlink(draft)
        in_the_way = failure.errno in (errno.EEXIST, errno.ENOTDIR)
        cause = "A file stands in the place of its folder" if in_the_way else failure.strerror
        raise Refused(f"{path} was not written. {cause}.") from None
