"""Grep: the lines that match a pattern, a page at a time."""

import os
import re
from collections.abc import Iterator

from hq_core.base.errors import Refused
from hq_core.base.limits import MIB, SEARCH_LINE_CHARACTERS, SEARCH_RESULT_CHARACTERS
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import located, open_file
from workers.sandbox_tools.inside.patterns import file_filter
from workers.sandbox_tools.inside.ripgrep import existing, search, shortened

MODES = {"content": "--column", "files_with_matches": "--files-with-matches", "count": "--count"}
ALWAYS = (
    "--with-filename",
    "--sort=path",
    "--engine=auto",
    "--crlf",
    "--no-context-separator",
    f"--max-columns={MIB}",
    "--max-columns-preview",
)
# ripgrep's remark on a binary file is the one record that has no NUL after the name.
REMARK = rb"[^\0\n]*: (?:binary file matches|WARNING: stopped searching binary)[^\0\n]*\n"
# A matching line has a number and a column, and a line of context has only a number.
LINE = re.compile(rb"(?:(\d+:)(\d+):|(\d+-))(.*)", re.S)


def grep(
    *,
    pattern: str,
    path: str,
    glob: str,
    output_mode: str,
    offset: int,
    head_limit: int,
    type: str,
    context: int,
    before: int,
    after: int,
    ignore_case: bool,
    multiline: bool,
    literal: bool,
    only_matching: bool,
) -> Answer:
    root = existing(located(path))
    if not os.path.isdir(root):
        open_file(root).close()
    switches = {
        "--ignore-case": ignore_case,
        "--multiline": multiline or re.search(r"\n|(?<![\\^])\\n", pattern),
        "--multiline-dotall": multiline,
        "--fixed-strings": literal,
        "--only-matching": only_matching,
        f"--type={type}": type,
    }
    options = [*ALWAYS, *(switch for switch, on in switches.items() if on)]
    options += [f"-B{max(before or context, 0)}", f"-A{max(after or context, 0)}"]
    options += [f"--regexp={pattern}".replace("\0", r"\x00")]

    def page(*more: str) -> str:
        lines = _results([*options, *more], root, output_mode, glob, typed=bool(type))
        return _page(lines, offset, head_limit) or f"No {'more ' * (offset > 0)}matches in {root}"

    try:
        text = page()
    except Refused as refusal:
        if not (fault := re.search(r"(?m)^error: (.*)", str(refusal))):
            raise
        return Answer(f"[Not a regex ({fault[1]}), so taken as plain text.]\n{page('-F')}")
    if text.startswith("No matches in /") and r"\|" in pattern:
        text += "\n[In ripgrep, | parts alternatives and \\| is the character itself.]"
    return Answer(text)


def _results(options: list[str], root: str, mode: str, glob: str, typed: bool) -> Iterator[str]:
    patterns, passes = file_filter(glob)
    # As a file type, a plain name spares ripgrep the other files. Two types would add up.
    names = [pattern.rpartition("/")[2] for pattern in patterns]
    if names and not typed and all(re.fullmatch(r"\*?[\w.{},-]+", name) for name in names):
        options = [*options, *(f"--type-add=named:{name}" for name in names), "--type=named"]
    rest = rb"()" if mode == "files_with_matches" else rb"([^\n]*)\n"
    last, name, wanted = None, "", False
    for record in search([*options, MODES[mode]], root, REMARK + rb"|([^\0]*)\0" + rest):
        if record[1] is None:
            yield record[0].decode(errors="replace").rstrip()
            continue
        if record[1] != last:
            last, path = record[1], os.fsdecode(record[1])
            name = shortened(path)
            wanted = passes([path.removeprefix(os.path.join(root, "")), name, path])
        if wanted:
            yield name + _after_name(record[2].removesuffix(b"\r"))


def _after_name(result: bytes) -> str:
    if not (line := LINE.fullmatch(result)):
        return f":{result.decode(errors='replace')}" if result else ""
    number, text = (line[1] or line[3]).decode(), line[4].decode(errors="replace")
    if len(text) > SEARCH_LINE_CHARACTERS:
        column = len(line[4][: int(line[2] or 0)].decode(errors="replace"))
        start = max(
            min(column - SEARCH_LINE_CHARACTERS // 4, len(text) - SEARCH_LINE_CHARACTERS), 0
        )
        end = start + SEARCH_LINE_CHARACTERS
        text = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    return f"{number[-1]}{number}{text}"


def _page(lines: Iterator[str], offset: int, most: int) -> str:
    shown: list[str] = []
    room = SEARCH_RESULT_CHARACTERS
    for number, line in enumerate(lines):
        if number < offset:
            continue
        if (room := room - len(line) - 1) < 0 or 0 < most == len(shown):
            shown += [f"[There is more. Narrow the search, or go on with offset={number}.]"]
            break
        shown += [line]
    return "\n".join(shown)
