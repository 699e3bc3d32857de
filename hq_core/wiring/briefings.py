"""The sections that subjects add to an agent's first message, in the order in which it reads."""

from collections.abc import Callable

from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.views.briefings import (
    actions,
    blind_spots,
    conversation,
    delivery,
    forges,
    goals,
    mcp,
    notes,
    outlook,
    recipes,
    reviews,
    routines,
    skills,
    sources,
)

# Once in a tact's message.
FOR_TACT: list[Callable[[Tx, Run], str | None]] = [
    actions.for_tact,
    actions.producers_lookups,
    mcp.for_tact,
    blind_spots.blind_spots,
    notes.for_tact,
    goals.memory_and_neighbours,
    routines.routines,
    outlook.declined,
    sources.for_tact,
    conversation.conversation,
]
# With each item that a tact is handed.
FOR_ITEM: list[Callable[[Tx, Task], str | None]] = [
    actions.for_item,
    actions.unsent_draft,
    forges.how_to_decide,
    goals.how_to_decide,
    outlook.how_to_decide,
    notes.at_review,
    sources.for_item,
    skills.called_for_producer,
]
# With a role's task.
FOR_ROLE: list[Callable[[Tx, Task], str | None]] = [
    actions.for_role,
    mcp.for_role,
    actions.for_item,
    delivery.base_branch,
    delivery.other_repositories,
    delivery.clone_state,
    notes.for_role,
    recipes.first_recipe,
    sources.for_role,
    skills.called_for_role,
    reviews.work_under_review,
]
