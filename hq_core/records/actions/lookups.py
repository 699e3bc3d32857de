"""Who may call a lookup."""

from sqlalchemy import exists, select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command, Kind
from hq_core.model.tasks import Event, Task
from hq_core.records.actions.catalogue import commands, described
from hq_core.records.team.roles import Role

LOOKED_UP = "looked up"


def lookups_of(tx: Tx, role: Role) -> list[Command]:
    """The lookups that a role may call.

    A role with the open web could carry private data out, so it has none unless it is trusted.
    """
    if not role.lookups or (role.open_web and not role.trusted_with_private_data):
        return []
    return [each for each in commands(tx, Kind.LOOKUP) if each.name in role.lookups]


def permitted_lookup(tx: Tx, role: Role, name: str) -> Command:
    permitted = {each.name: each for each in lookups_of(tx, role)}
    if name not in permitted:
        known = "; ".join(map(described, permitted.values())) or "none"
        raise Refused(f"A {role.name} has no lookup {one_line(name, 40)!r}. Yours: {known}.")
    return permitted[name]


def holds_private_data(tx: Tx, task: Task) -> bool:
    """Whether the task's work may hold what a lookup gave."""
    return bool(
        tx.scalar(select(exists().where(Event.task_id == task.id, Event.what == LOOKED_UP)))
    )
