"""Reading skills in the Agent Skills format from a folder."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from hq_core.base.errors import Refused
from hq_core.base.limits import MIB, SKILL_BYTES, SKILL_FILES
from hq_core.base.plain_text import one_line, printable
from hq_core.records.team.front_matter import Page, read_page

SKILL_FILE = "SKILL.md"
# Tools' leavings and the owner's secrets, which no role should be handed.
SKIPPED = {".git", "node_modules", "__pycache__", ".venv", ".DS_Store", "__MACOSX", ".env"}
HONOURED = ("name", "description", "when-to-use", "user-invocable", "disable-model-invocation")
# A skill changes nothing about the run that reads it.
WITHOUT_EFFECT = ("allowed-tools", "context", "agent", "hooks", "model", "effort", "paths", "shell")

_NAME = re.compile(r"[^\W_][\w.-]{0,63}")
_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`")
_LINK = re.compile(r"(?m)(?:\]\(|^\[[^\]\n]{1,200}\]: +)<?([^\s)>#]{1,1000})")
_FLAG = TypeAdapter(bool)


@dataclass(frozen=True)
class Found:
    name: str
    description: str
    manual_only: bool
    user_invocable: bool
    files: dict[str, bytes] = field(repr=False)
    programs: list[str]
    ignored: list[str]  # keys that mean something in Claude Code, and nothing here
    dead_links: tuple[str, ...] = ()  # to files outside it, which no role can open

    @property
    def digest(self) -> str:
        parts = [
            (name, hashlib.sha256(self.files[name]).hexdigest()) for name in sorted(self.files)
        ]
        return "sha256:" + hashlib.sha256(repr((parts, self.programs)).encode()).hexdigest()[:16]


def skill_folders(top: Path, *, within: Path | None = None) -> Iterator[Path]:
    """A SKILL.md below another is that skill's own reference. Links stay `within`, if given."""
    if within and not top.resolve().is_relative_to(within.resolve()):
        return
    if os.path.lexists(top / SKILL_FILE):
        yield top
    elif top.is_dir():
        for child in sorted(top.iterdir()):
            # People link skills into a collection. Following any other link could loop.
            if child.name not in SKIPPED and (
                not child.is_symlink() or (child / SKILL_FILE).exists()
            ):
                yield from skill_folders(child, within=within)


def read_skill(folder: Path, shown: str, beside: frozenset[Path] = frozenset()) -> Found:
    """`beside` are the folders of the skills that come with it, into which its text may point."""
    paths = dict(_files(folder.resolve(), shown))
    page = read_page(folder / SKILL_FILE, f"{shown}/{SKILL_FILE}")
    files = {name: path.read_bytes() for name, path in paths.items()}
    programs = sorted(name for name, path in paths.items() if path.stat().st_mode & 0o100)
    skill = parse_skill(page, folder.resolve().name, files, programs)
    return replace(skill, dead_links=tuple(_links_out(page, folder.resolve(), beside)))


def parse_skill(page: Page, usual_name: str, files: dict[str, bytes], programs: list[str]) -> Found:
    if not (page.front or page.body):
        raise page.fault("body", "The file is empty: write the skill, or remove it.")
    spelt = {key.replace("_", "-").lower(): key for key in page.front}
    for key, written in spelt.items():
        # Packages add keys of their own, but a slip in one of these would change who can call it.
        if key not in HONOURED and (near := get_close_matches(key, HONOURED, 1, 0.85)):
            raise page.fault(written, f"A skill has no key {written!r}: did you mean {near[0]}?")
    name, *about = (page.text(spelt.get(key, key)) for key in HONOURED[:3])
    if not _NAME.fullmatch(name := "-".join((name or usual_name).lower().split())):
        form = "use up to 64 letters, digits and hyphens"
        raise page.fault("name", f"{one_line(name, 80)!r} cannot name a skill: {form}.")
    return Found(
        name=name,
        description=printable(" ".join(filter(None, about))),
        manual_only=_flag(page, spelt.get("disable-model-invocation", ""), usual=False),
        user_invocable=_flag(page, spelt.get("user-invocable", ""), usual=True),
        files=files,
        programs=programs,
        ignored=[key for key in WITHOUT_EFFECT if key in spelt],
    )


def _flag(page: Page, key: str, *, usual: bool) -> bool:
    try:
        return _FLAG.validate_python(page.front.get(key) or usual)
    except ValidationError:
        raise page.fault(key, f"{key} must be true or false.") from None


def _files(top: Path, shown: str) -> Iterator[tuple[str, Path]]:
    """A link inside the folder is stored as what it points to."""
    waiting, count, size = [top], 0, 0
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            name = path.relative_to(top).as_posix()
            if path.name in SKIPPED:
                continue
            if not name.isprintable():
                raise Refused(f"{shown} holds a file named {name!a}: rename it.")
            if not Path(os.path.realpath(path)).is_relative_to(top):
                raise Refused(
                    f"{shown}/{name} is a link that leaves the skill's folder: "
                    "put a copy of its target there, or remove it."
                )
            count += 1
            size += path.stat().st_size if path.is_file() else 0
            if count > SKILL_FILES or size > SKILL_BYTES:
                most = f"{SKILL_FILES:,} files or {SKILL_BYTES // MIB} MiB"
                raise Refused(f"{shown} holds over {most}: leave out what the skill does not need.")
            if path.is_file():
                yield name, path
            elif path.is_dir() and not path.parent.resolve().is_relative_to(path.resolve()):
                waiting.append(path)


def _links_out(page: Page, folder: Path, beside: frozenset[Path]) -> Iterator[str]:
    for link in dict.fromkeys(_LINK.findall(_CODE.sub("", page.body))):
        target = Path(os.path.normpath(folder / unquote(link).replace("\\", "/")))
        places = {target, *target.parents}
        if "://" not in link and folder not in places and beside.isdisjoint(places):
            yield one_line(link, 80)
