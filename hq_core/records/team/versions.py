"""A role's versions. None is ever changed, so a run's `role_version` says what it was told."""

from typing import Any

from sqlalchemy import bindparam, func, select
from sqlalchemy.dialects.postgresql import distinct_on

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.actors import HQ
from hq_core.model.goals import Goal
from hq_core.model.roles import RoleVersion
from hq_core.model.team import Run
from hq_core.records.chat.language import phrase
from hq_core.records.team.brief import shipped_briefs, with_defaults
from hq_core.records.team.brief_upgrades import upgraded

CARRIED_OVER = ("goal_id", "name", "brief", "rules", "retired", "plugin")
_LAST = (
    select(RoleVersion)
    .filter_by(goal_id=bindparam("goal"), name=bindparam("name"))
    .order_by(RoleVersion.version.desc())
    .limit(1)
)


def version_of(tx: Tx, goal_id: int, name: str) -> RoleVersion | None:
    last = tx.scalar(_LAST, {"goal": goal_id, "name": name})
    return last or (_as_shipped(tx, goal_id, name) if name in shipped_briefs() else None)


def current_version(tx: Tx, goal_id: int, name: str) -> RoleVersion:
    if found := version_of(tx, goal_id, name):
        return found
    names = ", ".join(each.name for each in current_versions(tx, goal_id) if not each.retired)
    raise Refused(phrase(tx, "role-unknown", name=repr(one_line(name, 60)), names=names))


def current_versions(tx: Tx, goal_id: int) -> list[RoleVersion]:
    newest = select(RoleVersion).filter_by(goal_id=goal_id).ext(distinct_on(RoleVersion.name))
    stored = tx.scalars(newest.order_by(RoleVersion.name, RoleVersion.version.desc()))
    found = {each.name: each for each in stored}
    names = sorted({*found, *shipped_briefs()})
    return [found.get(name) or _as_shipped(tx, goal_id, name) for name in names]


def history_of_role(tx: Tx, goal_id: int, name: str) -> list[RoleVersion]:
    stored = select(RoleVersion).filter_by(goal_id=goal_id, name=name).order_by(RoleVersion.version)
    return list(tx.scalars(stored)) or [current_version(tx, goal_id, name)]


def numbered_version(tx: Tx, goal_id: int, name: str, number: int | None) -> RoleVersion:
    """The role's version of that number, or the current one if no number is given."""
    for each in reversed(history_of_role(tx, goal_id, name)):
        if number in (None, each.version):
            return each
    raise Refused(f"{name} has no version {number}: see `hq role history {name}`.")


def runs_by_version(tx: Tx, goal_id: int, name: str) -> dict[int, int]:
    runs = select(Run.role_version, func.count()).filter_by(goal_id=goal_id, role=name)
    return dict(tx.execute(runs.group_by(Run.role_version)).all())


def first_version(
    tx: Tx, goal_id: int, name: str, brief: dict[str, Any], author: str, what: str, version: int = 1
) -> RoleVersion:
    """Builds a role's first version without storing it."""
    return RoleVersion(
        goal_id=goal_id, name=name, version=version, brief=brief, rules=[], retired=False,
        plugin=None, author=author, what=what, at=tx.now,
    )  # fmt: skip


def add_version(tx: Tx, last: RoleVersion, author: str, what: str, **changes: Any) -> RoleVersion:
    if preferences.SHIPPED_BRIEFS.get(tx) is None:
        preferences.SHIPPED_BRIEFS.set(tx, _shipped())
    values = {key: getattr(last, key) for key in CARRIED_OVER} | changes
    new = RoleVersion(**values, version=last.version + 1, author=author, what=what, at=tx.now)
    tx.add_all([last, new])  # version 0 is stored only once something follows it
    tx.flush()
    return new


def differences(old: dict[str, Any], new: dict[str, Any]) -> str:
    old = with_defaults(old)
    changed = ["text" if key == "body" else key for key in new if new[key] != old.get(key)]
    return f"changed {', '.join(changed)}"


def upgrade_shipped_briefs(tx: Tx) -> None:
    """Brings a new HQ's changes to its briefs into each goal's, under the owner's changes."""
    before, now = preferences.SHIPPED_BRIEFS.get(tx) or {}, _shipped()
    for name in (name for name in now if before.get(name, now[name]) != now[name]):
        for goal_id in tx.scalars(select(Goal.id)).all():
            history = history_of_role(tx, goal_id, name)
            if history[0].version:  # The owner added it before HQ shipped a role of that name.
                continue
            last = history[-1]
            if last.version == 0:
                last.brief = before[name]
            brief = upgraded(before[name], last.brief, now[name])
            if brief != with_defaults(last.brief):
                what = f"an upgrade {differences(last.brief, brief)}"
                add_version(tx, last, HQ.name, what, brief=brief)
    if before != now:
        preferences.SHIPPED_BRIEFS.set(tx, now)


def _shipped() -> dict[str, dict[str, Any]]:
    return {name: brief.model_dump(mode="json") for name, brief in shipped_briefs().items()}


def _as_shipped(tx: Tx, goal_id: int, name: str) -> RoleVersion:
    brief = shipped_briefs()[name].model_dump(mode="json")
    return first_version(tx, goal_id, name, brief, HQ.name, "as shipped", version=0)
