"""Briefs and skills on disk, and roles as they are stored."""

from hq_core.base.settings import Settings
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.team.brief import Brief
from hq_core.records.team.roles import find_role, role_at
from hq_core.records.team.versions import current_version
from hq_core.rules.team.edit_roles import save_role


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_skill(top, name, description="Use it for this.", front="", body="Do it well."):
    text = f"---\nname: {name}\ndescription: {description}\n{front}---\n{body}\n"
    return write(top / name / "SKILL.md", text).parent


def role_of(scene, name="coder", goal_id=FIRST_GOAL):
    with scene.db.read() as tx:
        return find_role(tx, goal_id, name)


def change_role(tx, goal_id, name, changes):
    brief = Brief.of(current_version(tx, goal_id, name).brief | changes)
    return role_at(tx, save_role(tx, Settings(home="/nowhere"), goal_id, name, brief))
