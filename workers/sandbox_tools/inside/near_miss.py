"""Says how a text that Edit did not find differs from the nearest one in the file."""

import difflib
import re
from collections import Counter
from itertools import takewhile

from workers.sandbox_tools.inside.read import numbered

MISS = "old_string is not in the file, so nothing was changed."
SHOWN_LINES = 12
WIDTH = 200
COMPARED_LINES = 20_000


def explain_miss(text: str, old: str, new: str) -> str:
    unnumbered = re.sub(r"(?m)^ *\d+\t", "", old)
    if unnumbered.strip() and unnumbered in text:
        return f"{MISS} Leave out the number and the tab that Read puts before each line."
    if old.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"') in text:
        return f"{MISS} It has escapes such as \\n where the file has the characters themselves."
    lines, wanted = text.split("\n"), old.split("\n")
    start = _nearest(lines, wanted)
    miss = f"{MISS} new_string is already there." if len(new) > 20 and new in text else MISS
    if start is None:
        return f"{miss} Nothing in the file is alike: Read it again."
    found = lines[start : start + len(wanted)]
    found += [""] * (len(wanted) - len(found))
    at = _first_difference(found, wanted)
    theirs, yours = found[at], wanted[at]
    how = "in spaces or tabs" if theirs.split() == yours.split() else "first"
    same = sum(1 for _ in takewhile(bool, map(str.__eq__, theirs, yours)))
    column = max(same - WIDTH // 2, 0)
    # Escapes tell apart the characters that look alike, unless they would hide a whole script.
    quote = ascii if sum(not c.isascii() for c in (theirs + yours)[: 2 * WIDTH]) < 6 else repr
    first = max(start + at - 3, 0)
    around = enumerate(lines[first : first + SHOWN_LINES], first + 1)
    return "\n".join(
        [
            f"{miss} The nearest text differs {how} at line {start + at + 1}:",
            f"file:  {quote(theirs[column : column + WIDTH])}",
            f"yours: {quote(yours[column : column + WIDTH])}",
            "The file there:",
            *(numbered(number, line[:WIDTH]) for number, line in around),
        ]
    )


def _nearest(lines: list[str], wanted: list[str]) -> int | None:
    """Each line in common votes for where the text starts. A rare line counts for more."""
    places: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        places.setdefault(_squeezed(line), []).append(number)
    sought = [(at, key) for at, line in enumerate(wanted[:200]) if (key := _squeezed(line))]
    if sought and not any(key in places for _, key in sought):
        at, longest = max(sought, key=lambda pair: len(pair[1]))
        alike = [key for key in places if longest in key] or difflib.get_close_matches(
            longest[:WIDTH], [key for key in places if len(key) < 2 * WIDTH][:COMPARED_LINES], n=1
        )
        sought = [(at, key) for key in alike[:1]]
    votes: Counter[int] = Counter()
    for at, key in sought:
        numbers = places.get(key, [])
        votes.update({max(number - at, 0): 1 + 1000 // len(numbers) for number in numbers[:1000]})
    return votes.most_common(1)[0][0] if votes else None


def _first_difference(found: list[str], wanted: list[str]) -> int:
    """The text may begin and end in the middle of a line."""
    for at, (theirs, yours) in enumerate(zip(found[:-1], wanted, strict=False)):
        if not (theirs.endswith(yours) if at == 0 else theirs == yours):
            return at
    return len(wanted) - 1


def _squeezed(line: str) -> str:
    return "".join(line.split())
