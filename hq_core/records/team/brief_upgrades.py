"""Merging a new shipped brief with the owner's changes to the old one. The owner always wins."""

from difflib import SequenceMatcher
from typing import Any

Edit = tuple[int, int, list[str]]  # lines from, to, and what stands in their place


def upgraded(old: dict[str, Any], owners: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in owners.items() if key in new and value != old.get(key)}
    return new | kept | {"body": merged_text(old["body"], owners["body"], new["body"])}


def merged_text(old: str, owners: str, new: str) -> str:
    lines = old.split("\n")
    edits = _edits(lines, owners.split("\n"))
    taken = [
        theirs
        for theirs in _edits(lines, new.split("\n"))
        if not any(_collide(theirs, own) for own in edits)
    ]
    for start, end, replacement in sorted(edits + taken, key=lambda edit: edit[:2], reverse=True):
        lines[start:end] = replacement
    return "\n".join(lines)


def _edits(old: list[str], new: list[str]) -> list[Edit]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, new[a:b]) for kind, start, end, a, b in steps if kind != "equal"]


def _collide(one: Edit, other: Edit) -> bool:
    return one == other or (one[0] < other[1] and other[0] < one[1])
