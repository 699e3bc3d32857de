"""What the owner's base branch tells agents about working in it."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from hq_core.base.texts import render
from workers.agents.handouts import Handouts
from workers.agents.repository_skills import skill_list
from workers.git.mirror import Mirror

NAMES = ("AGENTS.md", "CLAUDE.md")
# Guidance that came with other people's code is not the owner's.
OTHERS_CODE = {"node_modules", "vendor", "third_party", "third-party", "site-packages"}
SHOWN_CHARACTERS = 24_000
LISTED_FILES = 100


@dataclass(frozen=True)
class Guide:
    path: str
    folder: str  # where it holds; empty for the whole repository
    text: str


def guidance_for(
    mirror: Mirror | None, base: str, handouts: Handouts, skill_tokens: int | None = None
) -> str:
    """Read from the base, so that no run can write orders for its successor or its reviewer.

    `skill_tokens` is the room for the repository's skills. With None they are left out.
    """
    if not mirror:
        return ""
    paths = mirror.files(base)
    parts = [_shown(list(_guides(mirror, base, paths)), handouts)]
    if skill_tokens is not None:
        parts.append(skill_list(mirror, base, paths, handouts, skill_tokens))
    return "\n".join(filter(None, parts))


def _shown(guides: list[Guide], handouts: Handouts) -> str:
    room, shown, handed = SHOWN_CHARACTERS, [], []
    for guide in guides:
        if len(guide.text) <= room:
            room -= len(guide.text)
            shown.append(guide)
        else:
            handed.append((guide, handouts.put(f"guidance/{guide.path}", guide.text.encode())))
    listed, unlisted = handed[:LISTED_FILES], len(handed[LISTED_FILES:])
    return render("guidance.md", shown=shown, listed=listed, unlisted=unlisted) if guides else ""


def _guides(mirror: Mirror, base: str, files: list[str]) -> Iterator[Guide]:
    """The guidance files, outermost first. One name is often a link to the other, or a copy."""
    paths = [
        path
        for path in files
        if path.endswith(NAMES) and posixpath.basename(path) in NAMES
        if OTHERS_CODE.isdisjoint(path.split("/"))
    ]
    paths.sort(key=lambda path: (len(_folder_of(path)), path))
    seen = set()
    for path, content in zip(paths, mirror.read_all(base, paths), strict=True):
        text = (content or b"").decode("utf-8-sig", errors="replace").replace("\0", "").strip()
        if text and (folder := _folder_of(path), text) not in seen:
            seen.add((folder, text))
            yield Guide(path, folder, text)


def _folder_of(path: str) -> str:
    folder = posixpath.dirname(path)
    return posixpath.dirname(folder) if posixpath.basename(folder) == ".claude" else folder
