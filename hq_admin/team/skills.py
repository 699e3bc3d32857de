"""Installing skills and plugins. Files are read and stored before the write lock is taken."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from hq_admin.connect import database
from hq_admin.team.sources import Source, opened
from hq_core.base.errors import Refused
from hq_core.base.limits import (
    MIB,
    SKILL_DESCRIPTION_CHARACTERS,
    SKILLS_AT_ONCE,
    SKILLS_AT_ONCE_BYTES,
)
from hq_core.base.settings import load_settings
from hq_core.model.skills import Plugin, Skill
from hq_core.rules.skills.library import (
    put_skill,
    require_same_source,
    require_skill_lists_fit,
    store_files,
)
from hq_core.rules.skills.plugin_files import read_plugin
from hq_core.rules.skills.plugins import put_plugin
from hq_core.rules.skills.skill_files import SKILL_FILE, Found, read_skill, skill_folders

PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"


def add_skills(location: str, path: str, only: Sequence[str], *, replace: bool) -> list[str]:
    """Installs the skills that are usable. Returns a line for each skill, usable or not."""
    with opened(location, path) as source:
        found, faults = _read_all(source, only)
    changed, lines = set(), []
    with database() as (settings, db):
        with db.write_unlocked() as tx:
            files = [store_files(tx, skill) for skill, _ in found]
        with db.write(wake=False) as tx:
            for (skill, address), stored in zip(found, files, strict=True):
                known = tx.get(Skill, skill.name)
                is_same = known is not None and known.files == stored
                if known and not (replace or is_same):
                    try:
                        require_same_source(f"The skill {skill.name}", known.source, address)
                    except Refused as fault:
                        faults.append(str(fault))
                        continue
                pin = source.commit or skill.digest
                put_skill(tx, skill, stored, address, pin)
                changed.add(skill.name)
                fate = "unchanged" if is_same else "updated" if known else "added"
                lines.append(f"{skill.name}: {fate}, at {pin[:19]}.{_remarks(skill)}")
            require_skill_lists_fit(tx, settings, changed)
    if not lines:
        raise Refused("\n".join(faults))
    return lines + [f"Not added: {fault}" for fault in faults]


def add_plugin(location: str, path: str, *, replace: bool) -> list[str]:
    with opened(location, path) as source:
        return _install_plugin(source, replace=replace)


def _install_plugin(source: Source, *, replace: bool) -> list[str]:
    found = read_plugin(source.folder, load_settings())
    # A server may be a script among the plugin's files, which must then outlast a git clone.
    copy = load_settings().home / "plugins" / found.name
    needs_files = any(PLUGIN_ROOT in each.references for each in found.servers.values())
    found.servers = {
        name: each.mapped(lambda text: text.replace(f"${{{PLUGIN_ROOT}}}", str(copy)))
        for name, each in found.servers.items()
    }
    digest = hashlib.sha256(
        repr((found.briefs, [s.digest for s in found.skills.values()])).encode()
    )
    pin = source.commit or f"sha256:{digest.hexdigest()[:16]}"
    with database() as (settings, db):
        with db.write_unlocked() as tx:
            files = {name: store_files(tx, skill) for name, skill in found.skills.items()}
        with db.write() as tx:
            if not replace and (known := tx.get(Plugin, found.name)):
                require_same_source(f"The plugin {found.name}", known.source, source.address)
            left_out = put_plugin(tx, settings, found, files, source.address, pin)
    if needs_files and copy.resolve() != source.folder.resolve():
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(source.folder, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    return [
        f"{found.name} is installed, at {pin[:19]}. Switch it on: hq plugin on {found.name}",
        f"Roles: {', '.join(found.briefs) or 'none'}",
        f"Skills: {', '.join(f'{found.name}:{name}' for name in found.skills) or 'none'}",
        *(
            f"It offers the MCP server {name}: {each.offered}\n"
            f"  Nothing runs until you add it: hq mcp add --plugin {found.name} --only {name}"
            for name, each in found.servers.items()
        ),
        *(f"Left out: {what}" for what in left_out),
    ]


def _read_all(source: Source, only: Sequence[str]) -> tuple[list[tuple[Found, str]], list[str]]:
    """Each skill with its address, and a line for each that was passed over."""
    listed = skill_folders(source.folder, within=source.checkout)
    folders = list(dict.fromkeys(_home(folder, source.folder) for folder in listed))
    if missing := set(only) - {folder.name for folder in folders}:
        raise Refused(f"{source.address} has no skill in a folder named {min(missing)!r}.")
    folders = [folder for folder in folders if not only or folder.name in only]
    if not folders:
        raise Refused(f"{source.address} holds no SKILL.md: give a skill's folder, or one above.")
    if len(folders) > SKILLS_AT_ONCE:
        raise Refused(f"That is over {SKILLS_AT_ONCE:,} skills at once: choose some with --only.")
    beside = frozenset(folder.resolve() for folder in folders)
    found: dict[str, tuple[Found, str]] = {}
    faults, size = [], 0
    # Packages often hold a skill twice, and the one in `skills/` is the one that they mean.
    for folder in sorted(folders, key=lambda at: (at.parent.name != "skills", len(at.parts))):
        try:
            skill = read_skill(folder, source.shown(folder), beside)
        except Refused as fault:
            faults.append(str(fault))
            continue
        if (size := size + sum(map(len, skill.files.values()))) > SKILLS_AT_ONCE_BYTES:
            raise Refused(
                f"That is over {SKILLS_AT_ONCE_BYTES // MIB} MiB at once: choose some with --only."
            )
        address = source.address if source.commit else str(folder.resolve())
        if found.setdefault(skill.name, (skill, address))[0].files != skill.files:
            faults.append(f"{source.shown(folder)} is a second {skill.name}.")
    return list(found.values()), faults


def _home(folder: Path, top: Path) -> Path:
    """Collections list each skill again for other tools, as a link to its SKILL.md."""
    page = Path(os.path.realpath(folder / SKILL_FILE))
    is_listed = (folder / SKILL_FILE).is_symlink() and page.name == SKILL_FILE
    return page.parent if is_listed and page.is_relative_to(top) else folder


def _remarks(skill: Found) -> str:
    remarks = {
        f" Call it with /{skill.name}; no role lists it.": skill.manual_only
        and skill.user_invocable,
        " Nobody can call it.": skill.manual_only and not skill.user_invocable,
        " It has no description.": not skill.description,
        " Its description is too long for a role's list.": len(skill.description)
        > SKILL_DESCRIPTION_CHARACTERS,
        f" Without effect here: {', '.join(skill.ignored)}.": bool(skill.ignored),
        f" No role can open: {', '.join(skill.dead_links)}.": bool(skill.dead_links),
    }
    return "".join(remark for remark, holds in remarks.items() if holds)
