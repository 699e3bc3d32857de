"""The owner's changes to roles, checked against what exists. No agent's tool leads here."""

import re
from difflib import get_close_matches

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Kind
from hq_core.model.actors import HQ, OWNER
from hq_core.model.roles import RoleVersion
from hq_core.model.skills import Skill
from hq_core.model.tasks import CLOSED, Task
from hq_core.model.team import PRODUCER
from hq_core.records.actions.catalogue import commands
from hq_core.records.actions.lookups import EVERY_LOOKUP
from hq_core.records.budgets.prices import WIDEST_CONTEXT, Price, price_of
from hq_core.records.budgets.providers import find_provider, provider_name
from hq_core.records.mcp.servers import find_server
from hq_core.records.skills.skill_list import is_available, list_budget, listed_skills, require_room
from hq_core.records.team.brief import READING_TOOLS, Brief, WrongSetting, with_defaults
from hq_core.records.team.reviews import REVIEWER
from hq_core.records.team.roles import SAME_MODEL, usual_model
from hq_core.records.team.versions import (
    add_version,
    current_version,
    differences,
    first_version,
    version_of,
)

ROLE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,63}")


def save_role(
    tx: Tx, settings: Settings, goal_id: int, name: str, brief: Brief, plugin: str | None = None
) -> RoleVersion:
    """Adds the role, or its next version. Its rules stay."""
    if not ROLE_NAME.fullmatch(name) or name in (OWNER.name, HQ.name):
        form = "use small Latin letters, digits and hyphens, and name a kind of work"
        raise WrongSetting("name", f"{one_line(name, 80)!r} cannot name a role: {form}.")
    last, values = version_of(tx, goal_id, name), brief.model_dump(mode="json")
    _check(tx, settings, goal_id, name, brief, last)
    if last is None:
        last = first_version(tx, goal_id, name, values, OWNER.name, "added")
        last.plugin = plugin
        tx.add(last)
    elif last.retired or values != with_defaults(last.brief):
        what = "added again" if last.retired else differences(last.brief, values)
        plugin = plugin or (None if last.retired else last.plugin)
        last = add_version(tx, last, OWNER.name, what, brief=values, retired=False, plugin=plugin)
    return last


def retire_role(tx: Tx, goal_id: int, name: str) -> None:
    if name in (PRODUCER, REVIEWER):
        raise Refused(f"HQ itself calls on the {name}, so it cannot be removed: edit it.")
    if not (last := current_version(tx, goal_id, name)).retired:
        add_version(tx, last, OWNER.name, "removed", retired=True)


def require_skills_fit(tx: Tx, settings: Settings, goal_id: int, name: str, brief: Brief) -> None:
    if not brief.skills:
        return
    available = tx.scalars(select(Skill.name).where(is_available(goal_id))).all()
    for skill in brief.skills:
        if skill not in available:
            near = get_close_matches(skill, available, 1, 0.75)
            fix = f"did you mean {near[0]}?" if near else "see `hq skill list`."
            if known := tx.get(Skill, skill):
                fix = f"its plugin is off, so use `hq plugin on {known.plugin}`."
            raise WrongSetting("skills", f"There is no skill {one_line(skill, 80)!r}: {fix}")
    try:
        require_room(name, listed_skills(tx, brief.skills), skill_budget(tx, settings, name, brief))
    except Refused as refusal:
        raise WrongSetting("skills", str(refusal)) from None


def skill_budget(tx: Tx, settings: Settings, name: str, brief: Brief) -> int:
    try:
        window = known_price(tx, settings, usual_model(name, brief, settings)).context_window
    except Refused:
        window = WIDEST_CONTEXT
    return list_budget(window, brief.context_tokens)


def known_price(tx: Tx, settings: Settings, model: str) -> Price:
    """A model is known by its price, as none runs without one."""
    price = price_of(tx, find_provider(settings, provider_name(model)), model)
    if price is None:
        raise Refused(
            f"HQ knows no model {one_line(model, 80)!r}: correct the name, "
            "or give its price with `hq price set`."
        )
    return price


def _check(
    tx: Tx, settings: Settings, goal_id: int, name: str, brief: Brief, last: RoleVersion | None
) -> None:
    """What has not changed is not checked again, so one fault cannot block every other change."""
    was = last.brief if last else {}
    for key in ("model", "stronger_model", "fallback_model"):
        model = getattr(brief, key)
        if model and model != was.get(key) and (key == "model" or model != SAME_MODEL):
            try:
                known_price(tx, settings, model)
            except Refused as refusal:
                raise WrongSetting(key, str(refusal)) from None
    for lookup in set(brief.lookups) - {EVERY_LOOKUP, *was.get("lookups", ())}:
        if lookup not in (each.name for each in commands(tx, Kind.LOOKUP)):
            raise WrongSetting("lookups", f"There is no lookup {lookup!r}: see `hq lookup list`.")
    for server in set(brief.mcp) - set(was.get("mcp", ())):
        try:
            find_server(tx, server)
        except Refused as refusal:
            raise WrongSetting("mcp", str(refusal)) from None
    require_skills_fit(tx, settings, goal_id, name, brief)
    if name in (PRODUCER, REVIEWER) and not brief.read_only:
        raise WrongSetting("read_only", f"The {name} judges work, so it must be read_only.")
    if name == PRODUCER and not set(brief.tools) <= set(READING_TOOLS):
        raise WrongSetting("tools", f"The producer only reads: {', '.join(READING_TOOLS)}.")
    if name == PRODUCER and (brief.hosts or brief.open_web):
        key = "hosts" if brief.hosts else "open_web"
        raise WrongSetting(key, "The producer reaches no host: give that to a role.")
    if brief.could_leak:
        _refuse_if_on_surface(tx, goal_id, name)


def _refuse_if_on_surface(tx: Tx, goal_id: int, name: str) -> None:
    """A task that is already specified would take its repository onto the open web."""
    tasks = select(Task).filter_by(goal_id=goal_id, role=name).where(Task.state.not_in(CLOSED))
    if name == REVIEWER or tx.scalar(tasks.where(Task.surface_id.is_not(None)).limit(1)):
        raise WrongSetting(
            "open_web",
            f"{name} has work on a surface, which the open web could leak: "
            "add another role for the web, or set trusted_with_private_data.",
        )
