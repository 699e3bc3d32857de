"""Glob and Grep, on ripgrep."""

import os
import re
from collections.abc import Callable, Iterator

from hq_core.errors import Refused
from hq_core.limits import KIB, SEARCH_LINE_CHARACTERS, SEARCH_RESULT_CHARACTERS
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import located, missing, open_file
from workers.sandbox_tools.inside.listing import listing
from workers.sandbox_tools.inside.patterns import split_folder, to_regex

RIPGREP = "/run/hq/ripgrep/bin/rg"
ALWAYS = ("--no-config", "--no-messages", "--no-ignore-messages", "--null", "--hidden", "-g!.git")
MODES = {"content": "--line-number", "files_with_matches": "-l", "count": "--count"}


def glob(pattern: str, path: str) -> Answer:
    folder, rest = split_folder(os.path.expanduser(pattern))
    root = _existing(os.path.join(located(path), folder.removeprefix("./")))
    if not os.path.isdir(root):
        raise Refused(f"{root} is not a folder.")
    wanted = to_regex(f"./{rest}" if folder else rest)
    inside = len(os.path.join(root, ""))
    for options, note in (([], ""), (["--no-ignore"], "\n[Git ignores these.]")):
        files = _records(_ripgrep(["--files", *options, "--", root]), rb"([^\0]*)\0")
        names = (os.fsdecode(record[1]) for record in files)
        if found := sorted(_shown(name) for name in names if wanted.fullmatch(name[inside:])):
            return Answer(listing(found) + note)
    return Answer(f"No file in {root} matches.")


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
    root = _existing(located(path))
    if not os.path.isdir(root):
        open_file(root).close()
    before, after = max(before or context, 0), max(after or context, 0)
    switches = {
        "--ignore-case": ignore_case,
        "--multiline": multiline or "\n" in pattern,
        "--multiline-dotall": multiline,
        "--fixed-strings": literal,
        "--only-matching": only_matching,
        f"--type={type}": type,
    }
    options = [switch for switch, on in switches.items() if on]
    options += [MODES[output_mode], f"-B{before}", f"-A{after}", "--no-context-separator"]
    options += ["--with-filename", "--sort=path", "--engine=auto", "--crlf"]
    options += [f"--max-columns={SEARCH_LINE_CHARACTERS}", "--max-columns-preview"]
    output = _ripgrep([*options, "--regexp", pattern, "--", root])
    lines = _results(output, output_mode, _file_filter(glob, root))
    if shown := _page(lines, max(offset, 0), head_limit):
        return Answer(shown)
    return Answer(f"No {'more ' * (offset > 0)}matches in {root}")


def _file_filter(globs: str, root: str) -> Callable[[str], bool]:
    """Spaces or commas outside braces part the patterns, and one after `!` excludes."""
    patterns = re.findall(r"(?:\{[^}]*\}|[^\s,])+", globs)
    wanted = [to_regex(p) for p in patterns if not p.startswith("!")]
    unwanted = [to_regex(p[1:]) for p in patterns if p.startswith("!")]
    unwanted += [to_regex(f"**/{p[1:].strip('/')}/**") for p in patterns if p.startswith("!")]

    def passes(name: str) -> bool:
        forms = (name.removeprefix(os.path.join(root, "")), _shown(name), name)

        def matches(among: list[re.Pattern[str]], names: tuple[str, ...]) -> bool:
            return any(regex.fullmatch(form) for regex in among for form in names)

        return (not wanted or matches(wanted, forms)) and not matches(unwanted, forms[:1])

    return passes


def _results(output: Iterator[bytes], mode: str, passes: Callable[[str], bool]) -> Iterator[str]:
    # ripgrep's remark on a binary file is the one record that has no NUL after the name.
    remark = rb"[^\0\n]*: (?:binary file matches|WARNING: stopped searching binary)[^\0\n]*\n"
    rest = rb"()" if mode == "files_with_matches" else rb"([^\n]*)\n"
    last, name, wanted = None, "", False
    for record in _records(output, remark + rb"|([^\0]*)\0" + rest):
        if record[1] is None:
            yield record[0].decode(errors="replace").rstrip()
            continue
        if record[1] != last:
            last, name = record[1], os.fsdecode(record[1])
            name, wanted = _shown(name), passes(name)
        if wanted:
            text = record[2].decode(errors="replace").removesuffix("\r")
            separator = "-" if text.lstrip("0123456789").startswith("-") else ":"
            yield f"{name}{separator}{text}" if text else name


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


def _ripgrep(arguments: list[str]) -> Iterator[bytes]:
    (pipe, sink), errors = os.pipe(), os.memfd_create("errors")
    actions = [(os.POSIX_SPAWN_DUP2, sink, 1), (os.POSIX_SPAWN_DUP2, errors, 2)]
    os.posix_spawn(RIPGREP, ["rg", *ALWAYS, *arguments], {}, file_actions=actions)
    os.close(sink)
    while chunk := os.read(pipe, 64 * KIB):
        yield chunk
    if complaint := os.pread(errors, 2 * KIB, 0).decode(errors="replace").strip():
        raise Refused(complaint)


def _records(output: Iterator[bytes], shape: bytes) -> Iterator[re.Match[bytes]]:
    regex, unread = re.compile(shape), b""
    for chunk in output:
        unread, position = unread + chunk, 0
        while record := regex.match(unread, position):
            position = record.end()
            yield record
        unread = unread[position:]


def _existing(path: str) -> str:
    if not os.path.exists(path):
        raise missing(path)
    return os.path.normpath(path)


def _shown(path: str) -> str:
    """As short as Read will take it."""
    return path.removeprefix(os.path.join(os.environ["PWD"], ""))
