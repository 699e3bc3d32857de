"""How HQ is set up now, so that the producer can say so and propose a change. It has no secret."""

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import kept_names
from hq_core.base.texts import render
from hq_core.model.actions import Kind
from hq_core.records.actions.catalogue import commands, described
from hq_core.records.budgets.providers import provider_names
from hq_core.records.chat.settings import current_settings
from hq_core.records.delivery.surfaces import all_surfaces, recipe_of
from hq_core.records.mcp.servers import all_servers
from hq_core.records.team.brief import Brief, as_file
from hq_core.records.team.roles import all_roles, model_for
from hq_core.records.team.versions import version_of
from hq_core.rules.routines.lifecycle import routines_of
from hq_core.rules.skills.library import all_skills
from hq_core.views.budgets.overview import all_budgets


def setup_text(tx: Tx, settings: Settings, goal_id: int, role: str) -> str:
    """Given a role's name, that role's brief alone."""
    if stored := version_of(tx, goal_id, role.strip().lower()):
        return as_file(Brief.model_validate(stored.brief))
    return render(
        "knowledge/setup.md",
        settings=current_settings(tx),
        budgets=[each for each in all_budgets(tx, goal_id) if each.context_tokens is None],
        providers=provider_names(settings),
        roles=[(each, model_for(each, settings)) for each in all_roles(tx, goal_id)],
        surfaces=[(each, recipe_of(each)) for each in all_surfaces(tx)],
        routines=routines_of(tx, goal_id),
        actions=map(described, commands(tx, Kind.ACTION)),
        lookups=map(described, commands(tx, Kind.LOOKUP)),
        servers=[each.name for each in all_servers(tx)],
        skills=[each.name for each in all_skills(tx)],
        secrets=kept_names(tx),
    )
