"""A role is a lasting brief, with its tools and budgets."""

from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlalchemy import select

from hq_core.errors import Refused
from hq_core.settings import Settings
from hq_core.storage.database import Tx
from hq_core.tasks.tables import Task
from hq_core.team.role_tables import RoleVersion
from hq_core.team.tables import PRODUCER

BRIEFS = Path(__file__).parent / "briefs"


class Role(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    version: int = 0
    lens: str
    body: str
    model: str | None = None
    tools: tuple[str, ...] = ("Bash", "Read", "Edit", "Write", "Glob", "Grep")
    hosts: tuple[str, ...] = ()
    open_web: bool = False
    trusted_with_private_data: bool = False  # the open web beside a surface or a lookup
    read_only: bool = False
    lookups: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    batch: int = 1
    context_tokens: int = 160_000
    usd: Decimal = Decimal(5)


def find_role(tx: Tx, goal_id: int, name: str) -> Role:
    if name not in _shipped():
        raise Refused(f"There is no role {name!r}: choose from {', '.join(_shipped())}.")
    last = _last_version(tx, goal_id, name)
    changes = {**last.changes, "version": last.version} if last else {}
    return Role.model_validate(_shipped()[name] | changes)


def working_roles(tx: Tx, goal_id: int) -> list[Role]:
    return [find_role(tx, goal_id, name) for name in _shipped() if name != PRODUCER]


def role_for_work(tx: Tx, goal_id: int, name: str, *, on_surface: bool) -> Role:
    if name == PRODUCER:
        raise Refused("The producer does no work, as nobody accepts their own: name a role.")
    role = find_role(tx, goal_id, name)
    if on_surface and role.open_web and not role.trusted_with_private_data:
        raise Refused(f"{name} has the open web, so it may see no surface: leave `surface` out.")
    return role


def model_for(role: Role, settings: Settings, task: Task | None = None) -> str:
    default = settings.producer_model if role.name == PRODUCER else settings.role_model
    return (task.model if task else None) or role.model or default


def change_role(tx: Tx, goal_id: int, name: str, changes: dict[str, Any]) -> Role:
    role = find_role(tx, goal_id, name)
    last = _last_version(tx, goal_id, name)
    changes = (last.changes if last else {}) | changes
    tx.add(
        RoleVersion(
            goal_id=goal_id, name=name, version=role.version + 1, changes=changes, at=tx.now
        )
    )
    return find_role(tx, goal_id, name)


def _last_version(tx: Tx, goal_id: int, name: str) -> RoleVersion | None:
    versions = select(RoleVersion).filter_by(goal_id=goal_id, name=name)
    return tx.scalar(versions.order_by(RoleVersion.version.desc()).limit(1))


@cache
def _shipped() -> dict[str, dict[str, Any]]:
    import yaml

    briefs = {}
    for path in sorted(BRIEFS.glob("*.md")):
        _, front, body = path.read_text(encoding="utf-8").split("---\n", 2)
        briefs[path.stem] = {"name": path.stem, "body": body.strip(), **yaml.safe_load(front)}
    return briefs
