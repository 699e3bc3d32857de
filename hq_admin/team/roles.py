"""Bringing briefs in from files and from the owner's editor."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from hq_admin.connect import database
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.team.brief import Brief, WrongSetting, as_file, located, parse_brief
from hq_core.records.team.front_matter import Page, read_page
from hq_core.records.team.versions import current_version, upgrade_shipped_briefs, version_of
from hq_core.rules.team.added import Added
from hq_core.rules.team.agent_files import (
    brief_of_agent,
    is_agent_file,
    role_name_of,
    without_unknowns,
)
from hq_core.rules.team.edit_roles import save_role

NOT_BRIEFS = ("README.md", "SKILL.md")


@contextmanager
def editing_roles(goal: str | None) -> Iterator[tuple[Tx, Settings, int]]:
    with database() as (settings, db), db.write() as tx:
        upgrade_shipped_briefs(tx)
        yield tx, settings, find_goal(tx, goal).id


def add_roles(paths: list[Path], name: str | None, goal: str | None) -> Added:
    """Adds the roles that are usable, and names the files that are not."""
    files = [file for path in paths for file in (_briefs_in(path) if path.is_dir() else [path])]
    if name and len(files) > 1:
        raise Refused("A name is for one role: give one file.")
    pages, added = {}, Added()
    for file in files:
        try:
            pages[file] = read_page(file)
        except Refused as fault:
            added.faults.append(str(fault))
    with editing_roles(goal) as (tx, settings, goal_id):
        for file, page in pages.items():
            try:
                called = name or role_name_of(page, file)
                _require_new_role(tx, goal_id, called, page)
                added.lines[called] = _save(tx, settings, goal_id, called, page)
            except Refused as fault:
                added.faults.append(str(fault))
    added.require_some()
    return added


def _require_new_role(tx: Tx, goal_id: int, name: str, page: Page) -> None:
    if not page.front:
        raise page.fault("", "It has no front matter, with a `lens` or a `description`.")
    if (known := version_of(tx, goal_id, name)) and not known.retired:
        raise Refused(
            f"There is already a role {name}: replace its brief with "
            f"`hq role edit {name} {page.file}`, or give another name with --name."
        )


def replace_brief(name: str, file: Path, goal: str | None, seen: Brief | None = None) -> str:
    page = read_page(file)
    with editing_roles(goal) as (tx, settings, goal_id):
        last = current_version(tx, goal_id, name)
        if seen and Brief.model_validate(last.brief) != seen:
            raise Refused(f"{name} changed while you edited it: see `hq role history {name}`.")
        return _save(tx, settings, goal_id, name, page)


def edit_brief(name: str, goal: str | None) -> str:
    """No lock is held while the editor is open, and a refused edit is kept."""
    with editing_roles(goal) as (tx, _, goal_id):
        brief = Brief.model_validate(current_version(tx, goal_id, name).brief)
    with tempfile.NamedTemporaryFile(prefix=f"hq-{name}-", suffix=".md", delete=False) as draft:
        draft.write(as_file(brief).encode())
    click.edit(filename=draft.name)
    try:
        said = replace_brief(name, Path(draft.name), goal, brief)
    except Refused as refusal:
        again = f"Your edit is kept. Mend it, and run: hq role edit {name} {draft.name}"
        raise Refused(f"{refusal}\n{again}{f' --goal {goal}' if goal else ''}") from None
    Path(draft.name).unlink()
    return said


def change_settings(name: str, changes: dict[str, Any], goal: str | None) -> tuple[int, Brief]:
    with editing_roles(goal) as (tx, settings, goal_id):
        if (last := current_version(tx, goal_id, name)).retired:
            raise Refused(f"{name} was removed: bring it back with `hq role edit {name}`.")
        brief = Brief.of(last.brief | changes)
        return save_role(tx, settings, goal_id, name, brief).version, brief


def _save(tx: Tx, settings: Settings, goal_id: int, name: str, page: Page) -> str:
    if is_agent_file(page):
        brief, left_out = brief_of_agent(page, settings)
        brief, unknown = without_unknowns(tx, settings, goal_id, brief)
        left_out += unknown
    else:
        brief, left_out = parse_brief(page), []
    try:
        saved = save_role(tx, settings, goal_id, name, brief)
    except WrongSetting as wrong:
        raise located(page, wrong) from None
    kind = "read-only" if brief.read_only else "it can write"
    said = f"{name} is at version {saved.version} ({kind})."
    return f"{said}\nLeft out of {name}: {', '.join(left_out)}." if left_out else said


def _briefs_in(folder: Path) -> list[Path]:
    if files := sorted(path for path in folder.rglob("*.md") if path.name not in NOT_BRIEFS):
        return files
    raise Refused(f"{folder} holds no Markdown file: give a brief, or a folder of them.")
