"""Read: numbered lines of a text or Office file, or else a folder's names, a picture or a PDF."""

import io
import os
import re

from hq_core.base.errors import Refused
from hq_core.base.limits import KIB, MIB, READ_CHARACTERS, READ_LINE_CHARACTERS, READ_LINES
from workers.base.system_calls import memory_file
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import GUESSED, Encoding, located, open_file
from workers.sandbox_tools.inside.listing import listing

PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*|....ftypavif", re.S
)
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read(
    *,
    file_path: str,
    offset: int,
    limit: int,
    column: int,
    encoding: str,
    pages: str,
    as_picture: bool,
) -> Answer:
    path = located(file_path)
    if os.path.isdir(path):
        names = sorted(entry.name + "/" * entry.is_dir() for entry in os.scandir(path))
        return Answer(f"{path} is a folder:\n{listing(names) or '(empty)'}")
    with open_file(path) as file:
        sample = file.read(MIB)
        file.seek(0)
        # The libraries are imported late, so that they weigh on no other call.
        if sample[:KIB].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
            from workers.sandbox_tools.inside.pdf import read_pdf

            return read_pdf(path, pages, as_picture)
        if PICTURE.match(sample):
            from workers.sandbox_tools.inside.pictures import read_picture

            return read_picture(path)
        if sample.startswith(b"PK\x03\x04"):
            from workers.sandbox_tools.inside.office import office_pictures, office_text

            if (content := office_text(path)) is not None:
                pictures = office_pictures(path, pages) if as_picture else None
                return pictures or Answer(_numbered_range(_as_file(content), offset, limit, column))
        if sample.startswith(OLD_OFFICE):
            raise Refused(f"{path} is locked, or in an old Office format: ask for xlsx or docx.")
        coding = Encoding(sample, encoding)
        if coding.is_binary:
            size = os.path.getsize(path)
            raise Refused(f"{path} is binary ({size:,} bytes): not text, a picture or a PDF.")
        file.seek(len(coding.mark))
        text = io.TextIOWrapper(file, coding.name, "replace", newline="\n")
        shown = _numbered_range(text, offset, limit, column)
    return Answer(f"{shown}\n[{GUESSED}]" if coding.is_guess else shown)


def numbered(number: int, line: str) -> str:
    return f"{number}\t{line}"


def _as_file(content: str) -> io.TextIOWrapper:
    text = open(memory_file(), "w+", encoding="utf-8", errors="replace", newline="\n")  # noqa: SIM115
    text.write(content)
    text.seek(0)
    return text


def _numbered_range(text: io.TextIOWrapper, offset: int, limit: int, column: int) -> str:
    if offset < 0:
        start = text.tell()
        offset += _skip(text) + 1
        text.seek(start)
    first = max(offset, 1)
    skipped = _skip(text, first - 1)
    most = limit if limit > 0 else READ_LINES
    shown: list[str] = []
    room, number = READ_CHARACTERS, first
    # A line that is asked for alone, or from a column on, gets all the room.
    width = READ_CHARACTERS if limit == 1 or column > 1 else READ_LINE_CHARACTERS
    start = max(column - 1, 0)
    while found := _next_line(text, start, width):
        line, length = found
        if length > start + width:
            rest = f"offset={number}, column={start + width + 1}"
            line += f"… [The line has {length:,} characters. Go on with {rest}.]"
        room -= len(entry := numbered(number, line)) + 1
        if shown and (room < 0 or len(shown) == most):
            # Counting the lines of a huge file would make every page of it slow.
            size = os.fstat(text.fileno()).st_size
            whole = f"{number + _skip(text):,} lines" if size < 5 * MIB else f"{size:,} bytes"
            return "\n".join([*shown, f"[The file has {whole}. Go on with offset={number}.]"])
        shown.append(entry)
        number, start, width = number + 1, 0, READ_LINE_CHARACTERS
    if not shown and skipped:
        raise Refused(f"The offset {first} is past the end: the last line is {skipped}.")
    return "\n".join(shown) or "(empty file)"


def _skip(text: io.TextIOWrapper, most: float = float("inf")) -> int:
    """Returns how many lines there were to skip."""
    lines, unended = 0, False
    while lines < most and (piece := text.readline(MIB)):
        unended = piece[-1] != "\n"
        lines += not unended
    return lines + unended


def _next_line(text: io.TextIOWrapper, start: int, width: int) -> tuple[str, int] | None:
    """A part of the line, and its whole length. A line is never held whole, as it may be huge."""
    part, length, ended = "", 0, False
    while not ended and (piece := text.readline(MIB)):
        if ended := piece.endswith("\n"):
            piece = piece[:-1].removesuffix("\r")
        part += piece[max(start - length, 0) : max(start + width - length, 0)]
        length += len(piece)
    return (part, length) if length or ended else None
