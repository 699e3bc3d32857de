"""Reading a Claude Code plugin: its agents, skills and servers, and all that HQ leaves out."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.records.mcp.config_file import parse_config, read_config
from hq_core.records.mcp.connection import Connection
from hq_core.records.team.brief import Brief
from hq_core.records.team.front_matter import read_page
from hq_core.rules.skills.skill_files import (
    SKILL_FILE,
    Found,
    parse_skill,
    read_skill,
    skill_folders,
)
from hq_core.rules.team.agent_files import brief_of_agent, role_name_of

MANIFEST = ".claude-plugin/plugin.json"
SERVERS_FILE = ".mcp.json"
# What HQ leaves out, by manifest key and usual path. Each runs code or restyles the agent.
NOT_TAKEN = {
    "hooks": "hooks",
    "lspServers": ".lsp.json",
    "outputStyles": "output-styles",
    "monitors": "monitors",
    "settings": "settings.json",
    "bin": "bin",
    "scripts": "scripts",
}


@dataclass
class FoundPlugin:
    name: str
    briefs: dict[str, Brief] = field(default_factory=dict)
    skills: dict[str, Found] = field(default_factory=dict)
    servers: dict[str, Connection] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    @contextmanager
    def unless_broken(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.left_out.append(str(refusal))

    def add(self, skill: Found) -> None:
        if self.skills.setdefault(skill.name, skill) is not skill:
            self.left_out.append(f"a second skill or command named {skill.name}")
        elif lost := [*skill.ignored, *(f"the link to {link}" for link in skill.dead_links)]:
            self.left_out.append(f"of the skill {skill.name}: {', '.join(lost)}")


def read_plugin(top: Path, settings: Settings) -> FoundPlugin:
    top = top.resolve()
    manifest = _manifest(top)
    plugin = FoundPlugin(str(manifest.get("name") or top.name).lower())
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", plugin.name):
        raise Refused(f"{MANIFEST}: give the plugin a name of letters, digits and hyphens.")
    places = _places(top, manifest, "skills")
    folders = [folder for place in places for folder in skill_folders(place, within=top)]
    for folder in dict.fromkeys(folders):
        with plugin.unless_broken():
            plugin.add(read_skill(folder, str(folder.relative_to(top)), frozenset([top])))
    for path in _pages(top, manifest, "commands"):
        with plugin.unless_broken():
            page = read_page(path, str(path.relative_to(top)))
            plugin.add(parse_skill(page, path.stem, {SKILL_FILE: path.read_bytes()}, []))
    for path in _pages(top, manifest, "agents"):
        with plugin.unless_broken():
            page = read_page(path, str(path.relative_to(top)))
            name = role_name_of(page, path)
            plugin.briefs[name], lost = brief_of_agent(page, settings, foreign=True)
            plugin.left_out += [f"of the agent {name}: {', '.join(lost)}"] if lost else []
    _read_servers(plugin, top, manifest)
    plugin.left_out += [
        k for k, place in NOT_TAKEN.items() if k in manifest or (top / place).exists()
    ]
    if not (plugin.briefs or plugin.skills or plugin.servers):
        inner = [str(path.parents[1].relative_to(top)) for path in top.glob(f"*/*/{MANIFEST}")]
        fix = f"name one of its plugins with --path, such as {min(inner)}" if inner else None
        why = "; ".join(plugin.left_out) or "give the folder that holds .claude-plugin"
        raise Refused(
            f"That has no agent, skill, command or server that HQ can take: {fix or why}."
        )
    return plugin


def _read_servers(plugin: FoundPlugin, top: Path, manifest: dict[str, Any]) -> None:
    """The manifest lists them itself, or names the files that do."""
    named = manifest.get("mcpServers") or []
    usual = [SERVERS_FILE] if (top / SERVERS_FILE).exists() else []
    for source in (*usual, *(named if isinstance(named, list) else [named])):
        with plugin.unless_broken():
            if not isinstance(source, str):
                servers, left_out = parse_config(source, MANIFEST)
            elif (top / source).resolve().is_relative_to(top):
                servers, left_out = read_config(top / source, source)
            else:
                raise Refused(f"{one_line(source)}, which is outside the plugin's folder")
            plugin.servers |= servers
            plugin.left_out += [each for each in left_out if each not in plugin.left_out]


def _manifest(top: Path) -> dict[str, Any]:
    if not (path := top / MANIFEST).is_file():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as wrong:
        line, why = getattr(wrong, "lineno", 1), getattr(wrong, "msg", "it cannot be read")
        raise Refused(f"{MANIFEST}, line {line}: this is not JSON ({why}).") from None
    if not isinstance(manifest, dict):
        raise Refused(f"{MANIFEST}, line 1: this must be a JSON object.")
    return manifest


def _places(top: Path, manifest: dict[str, Any], kind: str) -> list[Path]:
    named = manifest.get(kind) or []
    places = [
        (top / str(name)).resolve() for name in (named if isinstance(named, list) else [named])
    ]
    if not all(place.is_relative_to(top) for place in places):
        raise Refused(f"{MANIFEST}: a path in {kind} leaves the plugin's folder. Correct it.")
    return [top / kind, *places]


def _pages(top: Path, manifest: dict[str, Any], kind: str) -> list[Path]:
    places = _places(top, manifest, kind)
    found = [path for at in places for path in ([at] if at.is_file() else at.rglob("*.md"))]
    inside = (path for path in found if path.resolve().is_relative_to(top))
    return sorted({path for path in inside if path.name != "README.md"})
