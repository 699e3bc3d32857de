"""Write and Edit. Read hides line ends and encodings, so these keep them as they are."""

import os
import re
from contextlib import suppress

from hq_core.base.errors import Refused
from hq_core.base.limits import EDIT_FILE_BYTES, MIB
from workers.sandbox_tools.inside.call import Answer
from workers.sandbox_tools.inside.files import GUESSED, Encoding, located, open_file, save


def write(file_path: str, content: str) -> Answer:
    path = located(file_path)
    if path.endswith("/"):
        raise Refused(f"{path} names a folder. Give the path of a file.")
    if not os.path.exists(path):
        save(path, content.encode(errors="replace"))
        return Answer(f"Created {path}")
    with open_file(path) as file:
        sample = file.read(MIB)
    encoding, notes = Encoding(sample), []
    if encoding.is_binary:
        encoding = Encoding(b"")
    elif "\r" not in content and _uses_crlf(sample.decode(encoding.name, "replace")):
        content = content.replace("\n", "\r\n")
        notes += ["Its CRLF line ends are kept."]
    try:
        data = encoding.encode(content.removeprefix("\ufeff") if encoding.mark else content)
        if encoding.name != "utf-8":
            notes += [f"Its encoding, {encoding.name}, is kept."]
    except UnicodeEncodeError:
        data = content.encode(errors="replace")
        notes += [f"It is now UTF-8, as {encoding.name} cannot hold this text."]
    save(path, data)
    return Answer("\n".join([f"Replaced {path}", *notes]))


def edit(
    file_path: str, old_string: str, new_string: str, replace_all: bool, encoding: str
) -> Answer:
    path = located(file_path)
    if not old_string:
        if os.path.exists(path) and os.path.getsize(path):
            raise Refused("old_string is empty. Give the text to replace, or use Write.")
        return write(file_path, new_string)
    if old_string == new_string:
        raise Refused("old_string and new_string are the same, so nothing would change.")
    text, coding = _load(path, encoding)
    old = old_string.replace("\r\n", "\n")
    hint = f"\n{GUESSED}" if coding.is_guess else ""
    if not (places := _places(text, old, replace_all)):
        from workers.sandbox_tools.inside.near_miss import explain_miss

        raise Refused(explain_miss(text.replace("\r\n", "\n"), old, new_string) + hint)
    pieces, position = [], 0
    for start, end in places:
        pieces += [text[position:start], _with_line_ends(new_string, text, start, end)]
        position = end
    changed = "".join([*pieces, text[position:]])
    if changed == text:
        raise Refused("The texts differ only in line ends, which Edit keeps. Use Bash.")
    try:
        save(path, coding.encode(changed))
    except UnicodeEncodeError as failure:
        raise Refused(
            f"Nothing was changed, as {coding.name} has no {changed[failure.start]!r}. "
            f"Write that character as an escape, or convert the file with iconv.{hint}"
        ) from None
    where = f"in {len(places):,} places, from" if len(places) > 1 else "at"
    return Answer(f"Edited {path} {where} line {_line_at(text, places[0][0])}")


def _load(path: str, named: str) -> tuple[str, Encoding]:
    with open_file(path) as file:
        if os.path.getsize(path) > EDIT_FILE_BYTES:
            raise Refused(f"{path} is over {EDIT_FILE_BYTES // MIB} MiB. Change it with Bash.")
        content = file.read()
    encoding = Encoding(content[:MIB], named)
    if encoding.is_binary:
        raise Refused(f"{path} is binary, and Edit changes only text.")
    with suppress(UnicodeError):
        if encoding.encode(text := encoding.decode(content)) == content:
            return text, encoding
    raise Refused(f"{path} is not valid {encoding.name}, so an edit would damage it.")


def _places(text: str, old: str, replace_all: bool) -> list[tuple[int, int]]:
    """Where `old` stands, whatever the file's line ends are."""
    pattern = re.compile(r"\r?\n".join(map(re.escape, old.split("\n"))))
    places = [match.span() for match in pattern.finditer(text)]
    if replace_all or not places:
        return places
    # A second place may overlap the first.
    onward = places[0][0] + (2 if text.startswith("\r\n", places[0][0]) else 1)
    if len(places) == 1 and (second := pattern.search(text, onward)):
        places.append(second.span())
    if len(places) > 1:
        lines = ", ".join(str(_line_at(text, start)) for start, _ in places[:10])
        raise Refused(
            f"old_string occurs {len(places):,} times (lines {lines}{', …' * (len(places) > 10)}). "
            "Add the lines around the one that you mean, or set replace_all."
        )
    return places


def _with_line_ends(new: str, text: str, start: int, end: int) -> str:
    """Gives new text the line ends of the lines that it replaces, as a file may have both kinds."""
    if "\n" not in new:
        return new
    following = text.find("\n", end - 1)
    if following < 0:
        start, following = max(text.rfind("\n", 0, end) - 1, 0), end
    crlf = _uses_crlf(text[start : following + 1])
    return new.replace("\r\n", "\n").replace("\n", "\r\n" if crlf else "\n")


def _uses_crlf(text: str) -> bool:
    return 2 * text.count("\r\n") > text.count("\n")


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
