"""The task graph. HQ's own rules keep all this true, so a finding means an edit by hand."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import aliased

from hq_admin.doctor.findings import Finding, Level, first_few
from hq_core.base.storage.database import Tx
from hq_core.exchange.cycles import closing_cycles
from hq_core.model.actors import OWNER
from hq_core.model.roles import RoleVersion
from hq_core.model.tasks import CLOSED, Edge, State, Task, task_name
from hq_core.model.team import Run
from hq_core.records.tasks.graph import is_unmet, recount
from hq_core.records.team.brief import shipped_briefs
from hq_core.records.team.runs import LIVE

REPAIR = "run `hq doctor --repair`."
ASK_AGAIN = "cancel each with `hq cancel`, which keeps its work, and ask for it again."


def graph(tx: Tx) -> Iterator[Finding]:
    other = aliased(Task)
    is_open = Task.state == State.OPEN
    has_part = exists().where(other.parent_id == Task.id, other.state.not_in(CLOSED))
    has_run = exists().where(Run.task_id == Task.id, LIVE)
    has_role = exists().where(RoleVersion.goal_id == Task.goal_id, RoleVersion.name == Task.role)
    hopeless = exists().where(
        Edge.task_id == Task.id, Edge.blocker_id == other.id, other.state == State.CANCELLED
    )
    conditions = {
        "Working, with no run": (Task.state == State.WORKING)
        & (Task.controller != OWNER.name)
        & ~has_run,
        "Open, with neither a role nor an unclosed part": is_open & Task.role.is_(None) & ~has_part,
        "Waiting for a cancelled task": is_open & hopeless,
        "Given to a role that does not exist": is_open
        & Task.role.not_in(shipped_briefs())
        & ~has_role,
    }
    broken = [(what, _where(tx, which), ASK_AGAIN) for what, which in conditions.items()]
    broken.append(("With a wrong count of blockers", _where(tx, _is_miscounted()), REPAIR))
    broken.append(("Waiting in a circle", _on_cycles(tx), ASK_AGAIN))
    for what, ids, fix in broken:
        if ids:
            yield Finding(Level.FAULT, "graph", f"{what}: {first_few(map(task_name, ids))}.", fix)
    if not any(ids for _, ids, _ in broken):
        count = tx.scalar(select(func.count()).select_from(Task))
        yield Finding(Level.OK, "graph", f"Tasks: {count:,}. None is stranded, or in a cycle.")


def repair(tx: Tx) -> None:
    recount(tx, _is_miscounted())


def _is_miscounted() -> ColumnElement[bool]:
    waiter, held, blocker = aliased(Task), aliased(Task), aliased(Task)
    unmet = (
        select(Edge.task_id, func.count().label("blockers"))
        .join(held, held.id == Edge.task_id)
        .join(blocker, (blocker.id == Edge.blocker_id) & is_unmet(blocker, held))
        .group_by(Edge.task_id)
        .subquery()
    )
    counted = select(waiter.id).outerjoin(unmet, unmet.c.task_id == waiter.id)
    wrong = waiter.unmet != func.coalesce(unmet.c.blockers, 0)
    return Task.id.in_(counted.where(wrong, waiter.state.not_in(CLOSED)))


def _where(tx: Tx, which: ColumnElement[bool]) -> list[int]:
    return list(tx.scalars(select(Task.id).where(which).order_by(Task.id)))


def _on_cycles(tx: Tx) -> list[int]:
    unclosed = Task.state.not_in(CLOSED)
    edges = select(Edge.task_id, Edge.blocker_id).join(Task, Task.id == Edge.blocker_id)
    parts = select(Task.parent_id, Task.id).where(Task.parent_id.is_not(None), unclosed)
    waits = [(a, b) for a, b in tx.execute(edges.where(unclosed).union_all(parts))]
    return sorted({waiter for waiter, _ in closing_cycles((), waits)})
