"""Read: numbered lines of a text file, or else a folder's names, a picture or a PDF."""

import io
import os
import re
from collections.abc import Iterator
from itertools import islice

from hq_core.errors import Refused
from hq_core.limits import KIB, MIB, READ_CHARACTERS, READ_LINE_CHARACTERS, READ_LINES
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import Encoding, located, open_file
from workers.sandbox_tools.inside.listing import listing

PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*|....ftypavif", re.S
)
NOT_UTF8 = "[Not UTF-8, so shown as Latin-1. If that looks wrong, use iconv.]"


def read(file_path: str, offset: int, limit: int, pages: str, as_picture: bool) -> Answer:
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
        encoding = Encoding(sample)
        if encoding.is_binary:
            size = os.path.getsize(path)
            raise Refused(f"{path} is binary ({size:,} bytes): not text, a picture or a PDF.")
        file.seek(len(encoding.mark))
        text = io.TextIOWrapper(file, encoding.name, "replace", newline="\n")
        shown = _numbered_range(text, offset, limit)
    return Answer(f"{shown}\n{NOT_UTF8}" if encoding.name == "latin-1" else shown)


def numbered(number: int, line: str) -> str:
    return f"{number}\t{line}"


def _numbered_range(text: io.TextIOWrapper, offset: int, limit: int) -> str:
    if offset < 0:
        start = text.tell()
        offset += sum(1 for _ in _lines(text, 0)) + 1
        text.seek(start)
    first = max(offset, 1)
    # A line that is asked for alone gets all the room.
    lines = _lines(text, READ_CHARACTERS if limit == 1 else READ_LINE_CHARACTERS)
    skipped = sum(1 for _ in islice(lines, min(first - 1, 2**62)))
    most = limit if limit > 0 else READ_LINES
    shown: list[str] = []
    room = READ_CHARACTERS
    for number, line in enumerate(lines, first):
        entry = numbered(number, line)
        room -= len(entry) + 1
        if shown and (room < 0 or len(shown) == most):
            # Counting the lines of a huge file would make every page of it slow.
            size = os.fstat(text.fileno()).st_size
            whole = f"{size:,} bytes"
            if size < 5 * MIB:
                whole = f"{number + sum(1 for _ in lines):,} lines"
            return "\n".join([*shown, f"[The file has {whole}. Go on with offset={number}.]"])
        shown.append(entry)
    if not shown and skipped:
        raise Refused(f"The offset {first} is past the end: the last line is {skipped}.")
    return "\n".join(shown) or "(empty file)"


def _lines(text: io.TextIOWrapper, width: int) -> Iterator[str]:
    """Without their ends, and cut to `width`. No line is ever held whole."""
    while piece := text.readline(64 * KIB):
        line, length = piece.removesuffix("\n").removesuffix("\r"), 0
        while not piece.endswith("\n") and (piece := text.readline(MIB)):
            length += len(piece.rstrip("\r\n"))
        length += len(line)
        yield line if length <= width else f"{line[:width]}… [cut: {length:,} characters in all]"
