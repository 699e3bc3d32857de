"""The skills that a repository keeps for agents, read from its base like its guidance."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hq_core.base.errors import Refused
from hq_core.base.limits import MARKDOWN_BYTES, SKILL_DESCRIPTION_CHARACTERS, SKILLS_AT_ONCE
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.records.skills.skill_list import list_tokens, listed_skills, tokens_in
from hq_core.records.team.front_matter import parse_page
from hq_core.records.team.roles import Role
from hq_core.rules.skills.skill_files import SKILL_FILE, parse_skill
from hq_core.rules.team.edit_roles import skill_budget
from workers.agents.handouts import Handouts
from workers.git.mirror import Mirror
from workers.sandbox.box import WORKSPACE

ROOTS = (".claude/skills", ".agents/skills")


@dataclass(frozen=True)
class RepositorySkill:
    folder: str
    description: str
    content: bytes

    @property
    def entry(self) -> str:
        return f"- {self.folder}: {self.description}"


def room_for_skills(tx: Tx, settings: Settings, role: Role) -> int | None:
    """The tokens that the role's own skills leave of its list. None if it can open no file."""
    if {"Read", "Bash"}.isdisjoint(role.tools):
        return None
    return skill_budget(tx, settings, role.name, role) - list_tokens(listed_skills(tx, role.skills))


def skill_list(
    mirror: Mirror, base: str, paths: Sequence[str], handouts: Handouts, tokens: int
) -> str:
    """`paths` are the base's files. The entries that do not fit in `tokens` go into a file."""
    listed, rest = [], []
    for skill in _skills(mirror, base, paths):
        place = f"{WORKSPACE}/{skill.folder}".encode()
        content = skill.content.replace(b"${CLAUDE_SKILL_DIR}", place)
        handouts.put(f"guidance/{skill.folder}/{SKILL_FILE}", content)
        if (cost := tokens_in(f"{skill.entry}\n")) <= tokens:
            tokens -= cost
            listed.append(skill.entry)
        else:
            rest.append(skill.entry)
    if not (listed or rest):
        return ""
    index = handouts.put("guidance/skills.txt", "\n".join(rest).encode()) if rest else ""
    return render("repository_skills.md", listed=listed, unlisted=len(rest), index=index)


def _skills(mirror: Mirror, base: str, paths: Sequence[str]) -> Iterator[RepositorySkill]:
    """One root is often a link to the other, or a copy of it, so a name counts once."""
    folders, seen = _folders(paths), set()
    contents = mirror.read_all(base, [f"{folder}/{SKILL_FILE}" for folder in folders])
    for folder, content in zip(folders, contents, strict=True):
        name = posixpath.basename(folder)
        if not content or len(content) > MARKDOWN_BYTES or name in seen:
            continue
        seen.add(name)
        try:
            page = parse_page(content.decode("utf-8-sig", "replace").replace("\r\n", "\n"), folder)
            skill = parse_skill(page, name, {}, [])
        except Refused:  # A slip in one skill must not stop work on the repository.
            continue
        if not skill.manual_only:
            about = one_line(skill.description or page.body, SKILL_DESCRIPTION_CHARACTERS)
            yield RepositorySkill(folder, about, content)


def _folders(paths: Sequence[str]) -> list[str]:
    """Where a skill may lie. git lists a link as a file, and nothing that is behind it."""
    folders: list[str] = []
    for root in ROOTS:
        own = [path.removeprefix(f"{root}/") for path in paths if path.startswith(f"{root}/")]
        names = {path.partition("/")[0] for path in own}
        if root in paths or posixpath.dirname(root) in paths:
            names = {path.split("/")[-2] for path in paths if path.endswith(f"/{SKILL_FILE}")}
        folders += [f"{root}/{name}" for name in sorted(filter(str.isprintable, names))]
    return folders[:SKILLS_AT_ONCE]
