"""Who may call a lookup, and what the calls gave."""

from collections.abc import Mapping, Sequence

from sqlalchemy import exists, select

from hq_core.base.errors import Refused
from hq_core.base.plain_text import one_line
from hq_core.base.storage.database import Tx
from hq_core.model.actions import Command, Kind, LookupResult
from hq_core.model.actors import Actor
from hq_core.model.tasks import Event, Task
from hq_core.records.actions.catalogue import commands, described
from hq_core.records.team.roles import Role

LOOKED_UP = "looked up"
EVERY_LOOKUP = "*"


def lookups_of(tx: Tx, role: Role) -> list[Command]:
    """The lookups that a role may call."""
    if not role.lookups or role.could_leak:
        return []
    return [
        each for each in commands(tx, Kind.LOOKUP) if {each.name, EVERY_LOOKUP} & set(role.lookups)
    ]


def permitted_lookup(tx: Tx, role: Role, name: str) -> Command:
    permitted = {each.name: each for each in lookups_of(tx, role)}
    if name not in permitted:
        known = "; ".join(map(described, permitted.values())) or "none"
        raise Refused(f"A {role.name} has no lookup {one_line(name, 40)!r}. Yours: {known}.")
    return permitted[name]


def holds_private_data(tx: Tx, task: Task) -> bool:
    """Whether the task's work may hold what a lookup or an MCP server gave."""
    asked = exists().where(Event.task_id == task.id, Event.what == LOOKED_UP)
    return bool(tx.scalar(select(asked | exists().where(LookupResult.task_id == task.id))))


def is_private_work(tx: Tx, task: Task) -> bool:
    return task.surface_id is not None or holds_private_data(tx, task)


def keep_result(
    tx: Tx,
    task: Task,
    actor: Actor,
    name: str,
    arguments: Mapping[str, object],
    exit_code: int,
    blob: str,
) -> None:
    tx.add(
        LookupResult(
            task_id=task.id,
            actor=actor.name,
            name=name,
            arguments=dict(arguments),
            exit_code=exit_code,
            output=blob,
        )
    )


def results_of(tx: Tx, task: Task) -> Sequence[LookupResult]:
    return tx.scalars(select(LookupResult).filter_by(task_id=task.id).order_by("id")).all()
