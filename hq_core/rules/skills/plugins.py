"""A plugin is installed once, and switched on goal by goal."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.skills import Plugin, PluginUse, Skill
from hq_core.records.mcp.connection import Connection
from hq_core.records.team.brief import Brief, with_defaults
from hq_core.records.team.brief_upgrades import upgraded
from hq_core.records.team.versions import current_versions, version_of
from hq_core.rules.skills.library import put_skill, require_skill_lists_fit
from hq_core.rules.skills.plugin_files import FoundPlugin
from hq_core.rules.team.agent_files import without_unknowns
from hq_core.rules.team.edit_roles import retire_role, save_role


def find_plugin(tx: Tx, name: str) -> Plugin:
    if plugin := tx.get(Plugin, name):
        return plugin
    raise Refused(f"There is no plugin {one_line(name, 60)!r}: see `hq plugin list`.")


def goals_using(tx: Tx, plugin: Plugin) -> Sequence[int]:
    return tx.scalars(select(PluginUse.goal_id).filter_by(plugin=plugin.name)).all()


def put_plugin(
    tx: Tx,
    settings: Settings,
    found: FoundPlugin,
    files: dict[str, dict[str, str]],
    source: str,
    pin: str,
) -> list[str]:
    """Installs a plugin, and returns what was left out.

    Goals that use it are updated, and keep the owner's changes.
    """
    known = tx.get(Plugin, found.name)
    before = known.briefs if known else {}
    briefs, left_out = {}, list(found.left_out)
    for name, brief in found.briefs.items():
        named = [skill.removeprefix(f"{found.name}:") for skill in brief.skills]
        own = [f"{found.name}:{skill}" for skill in named if skill in found.skills]
        left_out += [f"of the agent {name}: the skill {s}" for s in named if s not in found.skills]
        briefs[name] = brief.model_dump(mode="json") | {"skills": own}
    plugin = tx.merge(
        Plugin(name=found.name, source=source, pin=pin, briefs=briefs, left_out=left_out)
    )
    plugin.servers = {name: each.model_dump() for name, each in found.servers.items()}
    changed = _drop_skills(tx, plugin)
    for name, skill in found.skills.items():
        put_skill(tx, skill, files[name], source, pin, plugin.name)
    for goal_id in goals_using(tx, plugin):
        left_out = left_out + _bring_roles(tx, settings, plugin, goal_id, before, is_update=True)
    require_skill_lists_fit(tx, settings, changed)
    return left_out


def switch_on(tx: Tx, settings: Settings, plugin: Plugin, goal_id: int) -> list[str]:
    """Switches a plugin on in a goal. Returns the agents that cannot be roles, with the reasons."""
    tx.merge(PluginUse(plugin=plugin.name, goal_id=goal_id))
    return _bring_roles(tx, settings, plugin, goal_id, plugin.briefs)


def switch_off(tx: Tx, settings: Settings, plugin: Plugin, goal_id: int) -> None:
    tx.execute(delete(PluginUse).filter_by(plugin=plugin.name, goal_id=goal_id))
    for name in roles_from(tx, plugin, goal_id):
        retire_role(tx, goal_id, name)
    skills = tx.scalars(select(Skill.name).filter_by(plugin=plugin.name))
    require_skill_lists_fit(tx, settings, set(skills))


def remove_plugin(tx: Tx, settings: Settings, plugin: Plugin) -> None:
    for goal_id in goals_using(tx, plugin):
        switch_off(tx, settings, plugin, goal_id)
    _drop_skills(tx, plugin)
    tx.delete(plugin)


def servers_from(plugin: Plugin) -> dict[str, Connection]:
    return {name: Connection.model_validate(each) for name, each in plugin.servers.items()}


def roles_from(tx: Tx, plugin: Plugin, goal_id: int) -> list[str]:
    roles = current_versions(tx, goal_id)
    return [role.name for role in roles if role.plugin == plugin.name and not role.retired]


def _bring_roles(
    tx: Tx,
    settings: Settings,
    plugin: Plugin,
    goal_id: int,
    before: dict[str, dict[str, object]],
    *,
    is_update: bool = False,
) -> list[str]:
    left_out, gone = [], set(roles_from(tx, plugin, goal_id))
    for agent, values in plugin.briefs.items():
        name = agent
        if (last := version_of(tx, goal_id, name)) and last.plugin != plugin.name:
            last = version_of(tx, goal_id, name := f"{plugin.name}-{agent}")
        gone.discard(name)
        if is_update and last and last.retired and last.plugin == plugin.name and agent in before:
            continue  # the owner removed it
        try:
            if last and last.plugin != plugin.name:
                raise Refused(f"There is already a role {name}.")
            if last and agent in before:
                values = upgraded(with_defaults(before[agent]), last.brief, values)
            brief, lost = without_unknowns(tx, settings, goal_id, Brief.of(values))
            save_role(tx, settings, goal_id, name, brief, plugin.name)
            left_out += [f"of the agent {agent}: {', '.join(lost)}"] if lost else []
        except Refused as refusal:
            left_out.append(f"the agent {agent}. {refusal}")
    for name in gone:
        retire_role(tx, goal_id, name)
    return left_out


def _drop_skills(tx: Tx, plugin: Plugin) -> set[str]:
    return set(tx.scalars(delete(Skill).filter_by(plugin=plugin.name).returning(Skill.name)))
