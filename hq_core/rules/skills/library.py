"""The installed skills, which all goals share."""

from collections.abc import Sequence

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.skills import Skill
from hq_core.records.team.roles import Role, all_roles
from hq_core.rules.skills.skill_files import Found
from hq_core.rules.team.edit_roles import require_skills_fit


def all_skills(tx: Tx) -> Sequence[Skill]:
    return tx.scalars(select(Skill).order_by(Skill.name)).all()


def find_skill(tx: Tx, name: str) -> Skill:
    if skill := tx.get(Skill, name):
        return skill
    raise Refused(f"There is no skill {one_line(name, 80)!r}: see `hq skill list`.")


def store_files(tx: Tx, found: Found) -> dict[str, str]:
    """Needs no write lock, so call it in a `write_unlocked()` first."""
    return {name: store_blob(tx, content) for name, content in found.files.items()}


def put_skill(
    tx: Tx, found: Found, files: dict[str, str], source: str, pin: str, plugin: str | None = None
) -> Skill:
    skill = Skill(
        name=f"{plugin}:{found.name}" if plugin else found.name,
        plugin=plugin,
        description=found.description,
        manual_only=found.manual_only,
        user_invocable=found.user_invocable,
        files=files,
        programs=found.programs,
        source=source,
        pin=pin,
        added_at=tx.now,
    )
    return tx.merge(skill)


def require_same_source(what: str, known_source: str, source: str) -> None:
    """Refuses to replace a skill from another source.

    Otherwise a stranger's collection could replace what the owner has read and given to a role.
    """
    if known_source.partition("#")[0] != source.partition("#")[0]:
        raise Refused(f"{what} is installed from {known_source}: add --replace to replace it.")


def roles_everywhere(tx: Tx) -> list[tuple[Goal, Role]]:
    goals = tx.scalars(select(Goal).order_by(Goal.id)).all()
    return [(goal, role) for goal in goals for role in all_roles(tx, goal.id)]


def require_skill_lists_fit(tx: Tx, settings: Settings, changed: set[str]) -> None:
    """Checks, after skills changed, that each role's list of skills is still whole and fits."""
    for goal, role in roles_everywhere(tx):
        if changed.intersection(role.skills):
            try:
                require_skills_fit(tx, settings, goal.id, role.name, role)
            except Refused as refusal:
                raise Refused(
                    f"That would break the skill list of {role.name} in {goal.name}, so first "
                    f"change that with `hq role set`. {refusal}"
                ) from None


def remove_skill(tx: Tx, name: str) -> None:
    skill = find_skill(tx, name)
    if skill.plugin:
        raise Refused(f"{name} belongs to a plugin: use `hq plugin remove {skill.plugin}`.")
    for goal, role in roles_everywhere(tx):
        if name in role.skills:
            raise Refused(
                f"{role.name} in {goal.name} has {name}: "
                f"take it away first, with `hq role set {role.name} --skills`."
            )
    tx.delete(skill)
