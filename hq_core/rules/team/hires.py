"""Ready tasks get an incarnation, as far as workers and money allow."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, bindparam, exists, func, select

from hq_core.base.settings import Settings
from hq_core.base.storage.database import CHANGED, Tx
from hq_core.model.actors import HQ
from hq_core.model.delivery import Surface
from hq_core.model.goals import Goal
from hq_core.model.jobs import Host
from hq_core.model.tasks import State, Task
from hq_core.model.team import Run, Seen
from hq_core.records.jobs.hosts import present_hosts
from hq_core.records.routines.away import hold_new_work
from hq_core.records.tasks.retries import IS_DUE
from hq_core.records.tasks.transitions import Move, move
from hq_core.records.team.roles import RETURNS_BEFORE_STRONGER, Role, find_role
from hq_core.records.team.runs import LIVE, add_run
from hq_core.rules.budgets.admission import GOAL_MAY_HIRE, has_task_money, may_start
from hq_core.rules.budgets.fallback import model_to_start
from hq_core.rules.steering.phases import end_phase
from hq_core.rules.team.ask_first import hold_for_owner

# A goal with no hire among this many recent runs counts as having waited longest.
RECENT_RUNS = 500
# A pass holds the write lock, so a larger wave is hired over several.
HIRES_A_PASS = 20

_SPECIFIED = (Task.state == State.OPEN) & Task.role.is_not(None) & (Task.unmet == 0)
# Returned work waits out the tact that returned it, which may yet add a rule for its role.
_BEING_JUDGED = exists().where(
    Seen.task_id == Task.id, Seen.state == State.REVIEW, Seen.run_id == Run.id, LIVE
)
_READY = _SPECIFIED & IS_DUE & ~exists().where(Run.task_id == Task.id, LIVE) & ~_BEING_JUDGED
_HIRING = select(Goal).where(~Goal.paused, GOAL_MAY_HIRE)
_WITH_WORK = _HIRING.where(exists().where(Task.goal_id == Goal.id, _READY))
_AT_WORK = select(Run.goal_id).where(LIVE, Run.task_id.is_not(None))
_NEXT = (
    select(Task)
    .where(Task.goal_id == bindparam("goal"), _READY, has_task_money())
    .order_by(Task.priority, Task.id)
    .limit(1)
)


def hire(tx: Tx, settings: Settings) -> None:
    """A free place goes to the goal with the fewest at work, so a busy one starves no other."""
    goals = list(tx.scalars(_WITH_WORK, tx.at))
    if not goals:
        return
    hosts = present_hosts(tx)
    at_work = Counter(tx.scalars(_AT_WORK))
    free = min(HIRES_A_PASS, sum(host.slots for host in hosts) - at_work.total())
    if free <= 0:
        return
    hold_new_work(tx)
    room = _room_on_paths(tx, hosts)
    if goals[1:]:
        goals.sort(key=lambda goal: _last_hire(tx, goal))
    queues = {goal.id: _hires(tx, settings, goal, room) for goal in goals}
    while free and queues:
        goal_id = min(queues, key=at_work.__getitem__)
        if next(queues[goal_id], None):
            at_work[goal_id] += 1
            free -= 1
        else:
            del queues[goal_id]
    if not free:
        tx.notify(CHANGED)


def assign_next_task(tx: Tx, settings: Settings, run: Run, role: Role) -> bool:
    """Gives an incarnation that has submitted its role's next ready task on the same surface."""
    last, goal = tx.get_one(Task, run.task_id), tx.scalar(_HIRING.filter_by(id=run.goal_id))
    # What a run has read of an outside event must not reach another task.
    if run.stop or run.source_id or goal is None:
        return False
    hold_new_work(tx)
    alike = _NEXT.filter_by(role=run.role, surface_id=last.surface_id, model=last.model)
    task = tx.scalar(alike.filter_by(about_id=None, source_id=None), {"goal": goal.id, **tx.at})
    if task is None or model_to_start(tx, role, settings, task) != run.model:
        return False
    if not may_start(tx, goal, role, run.model, task, settings):
        return False
    end_phase(tx, run)
    run.task_id, run.round, run.left_trace = task.id, task.round, False
    assign(tx, task, run)
    return True


def name_branch(task: Task) -> str:
    task.branch = task.branch or f"hq/{task.name}-{secrets.token_hex(3)}"
    return task.branch


def assign(tx: Tx, task: Task, run: Run) -> None:
    name_branch(task)
    move(tx, task, Move.HIRE, HQ, run.name, controller=run.name)


def _last_hire(tx: Tx, goal: Goal) -> int:
    newest = select(Run.id, Run.goal_id, Run.task_id).order_by(Run.id.desc())
    runs = newest.limit(RECENT_RUNS).subquery().c
    hires = select(func.max(runs.id)).where(runs.goal_id == goal.id, runs.task_id.is_not(None))
    return tx.scalar(hires) or 0


def _room_on_paths(tx: Tx, hosts: Sequence[Host]) -> dict[int, int]:
    """By id, for each surface that some host cannot see: the places left on those that can."""
    if not (names := {name for host in hosts for name in host.unseen_surfaces}):
        return {}
    taken = Counter(tx.scalars(select(Task.surface_id).where(Run.task_id == Task.id, LIVE)))
    return {
        key: sum(host.slots for host in hosts if name not in host.unseen_surfaces) - taken[key]
        for key, name in tx.execute(select(Surface.id, Surface.name).where(Surface.name.in_(names)))
    }


def _hires(tx: Tx, settings: Settings, goal: Goal, room: dict[int, int]) -> Iterator[Run]:
    """Hires for ready tasks.

    What holds one task back holds all like it, so they are passed over together.
    """
    ready, values = _NEXT, {"goal": goal.id, **tx.at}
    while task := tx.scalar(ready, values):
        assert task.role
        if task.surface_id in room and room[task.surface_id] <= 0:
            ready = ready.where(Task.surface_id.is_distinct_from(task.surface_id))
            continue
        if hold_for_owner(tx, task):
            continue
        role = find_role(tx, goal.id, task.role)
        model = model_to_start(tx, role, settings, task)
        if may_start(tx, goal, role, model, task, settings):
            run = add_run(tx, goal.id, role, model, task)
            assign(tx, task, run)
            if task.surface_id in room:
                room[task.surface_id] -= 1
            yield run
        elif tx.scalar(ready, values) is task:  # else its own budget has left it out
            ready = ready.where(~_has_role_and_model_of(task))


def _has_role_and_model_of(task: Task) -> ColumnElement[bool]:
    stronger = Task.round >= RETURNS_BEFORE_STRONGER
    same = (Task.role == task.role) & Task.model.is_not_distinct_from(task.model)
    return same & (stronger if task.round >= RETURNS_BEFORE_STRONGER else ~stronger)
