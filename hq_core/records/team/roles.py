"""A role is a lasting brief, with its rules, tools and budgets. Each goal has its own."""

from pydantic import BaseModel, ConfigDict

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.roles import RoleVersion
from hq_core.model.tasks import Task
from hq_core.model.team import PRODUCER
from hq_core.records.chat.language import phrase
from hq_core.records.skills.skill_list import listed_skills
from hq_core.records.team.brief import Brief
from hq_core.records.team.versions import current_version, current_versions, version_of

RETURNS_BEFORE_STRONGER = 2
SAME_MODEL = "same"


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int  # the version that added it, so a number is never used again
    text: str
    task: str | None = None
    round: int = 0


class Role(Brief):
    """Its `body` is all that the brief adds to a system prompt: text, rules and skill list."""

    name: str
    version: int = 0
    rules: tuple[Rule, ...] = ()
    retired: bool = False


def find_role(tx: Tx, goal_id: int, name: str) -> Role:
    return role_at(tx, current_version(tx, goal_id, name))


def all_roles(tx: Tx, goal_id: int) -> list[Role]:
    return [role_at(tx, each) for each in current_versions(tx, goal_id) if not each.retired]


def working_roles(tx: Tx, goal_id: int) -> list[Role]:
    return [role for role in all_roles(tx, goal_id) if role.name != PRODUCER]


def role_for_work(tx: Tx, goal_id: int, name: str, *, on_surface: bool) -> Role:
    if name == PRODUCER:
        raise Refused("The producer does no work, as nobody accepts their own: name a role.")
    if (stored := version_of(tx, goal_id, name)) is None:
        names = ", ".join(role.name for role in working_roles(tx, goal_id))
        raise Refused(phrase(tx, "role-unknown", name=repr(one_line(name, 60)), names=names))
    role = role_at(tx, stored)
    if role.retired:
        raise Refused(f"The owner has removed the role {name}: name another.")
    if on_surface and role.could_leak:
        raise Refused(f"{name} has the open web, so it may see no surface: leave `surface` out.")
    return role


def model_for(role: Role, settings: Settings, task: Task | None = None) -> str:
    """Work that keeps coming back gets a stronger model: by default, the producer's."""
    if task and task.model:
        return task.model
    if task and task.round >= RETURNS_BEFORE_STRONGER:
        return stronger_model(role, settings)
    return usual_model(role.name, role, settings)


def stronger_model(role: Role, settings: Settings) -> str:
    """A model that the owner chose for the role stays, unless they named a stronger one."""
    if role.stronger_model == SAME_MODEL:
        return usual_model(role.name, role, settings)
    return role.stronger_model or role.model or settings.producer_model


def fallback_model(role: Role, settings: Settings) -> str | None:
    if role.fallback_model == SAME_MODEL:
        return None
    return role.fallback_model or settings.fallback_model or None


def models_of(role: Role, settings: Settings) -> set[str]:
    """Each model that the role is set up to use."""
    named = (model_for(role, settings), role.stronger_model, fallback_model(role, settings))
    return {model for model in named if model and model != SAME_MODEL}


def usual_model(name: str, brief: Brief, settings: Settings) -> str:
    return brief.model or (settings.producer_model if name == PRODUCER else settings.role_model)


def role_at(tx: Tx, stored: RoleVersion) -> Role:
    values = stored.brief
    skills = listed_skills(tx, values["skills"])
    body = values["body"]
    if skills or stored.rules or values["limits"] or values["delivery"] or values["traces"]:
        body = render("brief.md", brief=values, rules=stored.rules, skills=skills)
    own = {key: getattr(stored, key) for key in ("name", "version", "rules", "retired")}
    return Role.model_validate(values | own | {"body": body})
