"""Puts a run's skills among its handouts, where it can read them and no others."""

from pathlib import Path

from hq_core.base.storage.blobs import load_blob
from hq_core.base.storage.database import Tx
from hq_core.model.skills import Skill
from hq_core.model.tasks import Task
from hq_core.records.skills.skill_list import listed_skills
from hq_core.records.team.roles import Role
from hq_core.rules.skills.chat_calls import skills_called
from workers.agents.handouts import FILES


def lay_out_skills(tx: Tx, role: Role, task: Task | None, folder: Path) -> Path | None:
    """`folder` is the handouts'. A later task of the same run adds what was called for it."""
    skills = [*listed_skills(tx, role.skills), *(skills_called(tx, task) if task else ())]
    for skill in skills:
        if not (folder / "skills" / skill.name).exists():
            _lay_out(tx, skill, folder)
    return folder / "skills" if skills else None


def _lay_out(tx: Tx, skill: Skill, folder: Path) -> None:
    # A plugin's skills find each other as they lay in the plugin.
    root = f"plugins/{skill.plugin}"
    place = (
        f"{root}/skills/{skill.name.partition(':')[2]}" if skill.plugin else f"skills/{skill.name}"
    )
    variables = {"CLAUDE_SKILL_DIR": place} | ({"CLAUDE_PLUGIN_ROOT": root} if skill.plugin else {})
    for name, blob in skill.files.items():
        content = load_blob(tx, blob)
        for variable, value in variables.items() if name == "SKILL.md" else ():
            content = content.replace(f"${{{variable}}}".encode(), f"{FILES}/{value}".encode())
        path = folder / place / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if name in skill.programs else 0o644)
    if skill.plugin:
        (folder / "skills").mkdir(exist_ok=True)
        (folder / "skills" / skill.name).symlink_to(f"../{place}")
