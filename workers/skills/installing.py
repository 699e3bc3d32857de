"""Installing skills. Files are read and stored before the write lock is taken."""

import os
from collections.abc import Sequence
from pathlib import Path

from hq_core.base.errors import Refused
from hq_core.base.limits import (
    MIB,
    SKILL_DESCRIPTION_CHARACTERS,
    SKILLS_AT_ONCE,
    SKILLS_AT_ONCE_BYTES,
)
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Database
from hq_core.model.skills import Skill
from hq_core.rules.skills.library import (
    put_skill,
    require_same_source,
    require_skill_lists_fit,
    store_files,
)
from hq_core.rules.skills.skill_files import SKILL_FILE, Found, read_skill, skill_folders
from hq_core.rules.team.added import Added
from workers.skills.sources import Source, opened


def add_skills(
    db: Database,
    settings: Settings,
    location: str,
    path: str,
    only: Sequence[str],
    *,
    replace: bool,
) -> Added:
    """Installs the skills that are usable, and names the others."""
    with opened(location, path) as source:
        found, faults = _read_all(source, only)
    added = Added(faults=faults)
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
                    added.faults.append(str(fault))
                    continue
            pin = source.commit or skill.digest
            put_skill(tx, skill, stored, address, pin)
            fate = "unchanged" if is_same else "updated" if known else "added"
            added.lines[skill.name] = f"{skill.name}: {fate}, at {pin[:19]}.{_remarks(skill)}"
        require_skill_lists_fit(tx, settings, set(added.lines))
    added.require_some()
    return added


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
    call = f" Call it with /{skill.name}; no role lists it."
    is_wordy = len(skill.description) > SKILL_DESCRIPTION_CHARACTERS
    remarks = {
        call if skill.user_invocable else " Nobody can call it.": skill.manual_only,
        " It has no description.": not skill.description,
        " Its description is too long for a role's list.": is_wordy,
        f" Without effect here: {', '.join(skill.ignored)}.": bool(skill.ignored),
        f" No role can open: {', '.join(skill.dead_links)}.": bool(skill.dead_links),
    }
    return "".join(remark for remark, holds in remarks.items() if holds)
