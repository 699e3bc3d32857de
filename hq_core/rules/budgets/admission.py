"""Whether money and the provider allow a run to start."""

from datetime import timedelta
from functools import cache

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import aliased

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.tables import Secret
from hq_core.model.budgets import OwnPrice, Scope, Shortage, Trouble, Unhirable
from hq_core.model.goals import Goal
from hq_core.model.tasks import State, Task
from hq_core.model.team import PRODUCER
from hq_core.records.budgets.money import dollars
from hq_core.records.budgets.plan import SIGN_IN, is_signed_in
from hq_core.records.budgets.prices import price_of
from hq_core.records.budgets.providers import find_provider, provider_name
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.tasks.graph import lineage_of
from hq_core.records.team.roles import Role
from hq_core.rules.budgets.cool_down import is_cooling_down
from hq_core.rules.budgets.ledger import REPLY_FLOOR
from hq_core.rules.budgets.shortages import can_afford, need_of

# A rough bound on a first request. A run that turns out to need more leaves a shortage.
OPENING_TOKENS = 20_000
# A model that the dispatcher no longer tries holds nothing back.
STILL_WANTED = timedelta(seconds=15)

_TODAY = (Shortage.scope == Scope.DAY) & (Shortage.subject_id == Goal.id)
# A goal hires nobody while its day's or the month's budget is spent and no model is free.
GOAL_MAY_HIRE = (
    ~exists().where(_TODAY | (Shortage.scope == Scope.MONTH), Shortage.roles_need > 0)
    | exists().where(OwnPrice.input == 0, OwnPrice.output == 0)
    | exists().where(Secret.name == SIGN_IN)
)


@cache
def has_task_money() -> ColumnElement[bool]:
    """Leaves out tasks whose own or source's budget is spent, so that they hide no others."""
    spent = select(Shortage.subject_id.label("id")).where(Shortage.scope == Scope.TASK)
    tree, child = spent.cte(recursive=True), aliased(Task)
    tree = tree.union_all(select(child.id).where(child.parent_id == tree.c.id))
    of_source = (Shortage.scope == Scope.SOURCE) & (Shortage.subject_id == Task.source_id)
    return Task.id.not_in(select(tree.c.id)) & ~exists().where(of_source, Shortage.roles_need > 0)


def may_start(
    tx: Tx,
    goal: Goal,
    role: Role,
    model: str,
    task: Task | None,
    settings: Settings,
    source_id: int | None = None,
) -> bool:
    """Records what holds the run back, and tells the owner once if only they can lift it.

    `source_id` is the source that would pay for a tact.
    """
    try:
        provider = find_provider(settings, provider_name(model))
    except Refused as missing:
        return _hold(tx, goal, role, model, "no-provider", reason=str(missing))
    if provider.is_plan and not is_signed_in(tx):
        return _hold(tx, goal, role, model, "no-sign-in")
    if (price := price_of(tx, provider, model)) is None:
        return _hold(tx, goal, role, model, "no-price")
    opening = price.worst(OPENING_TOKENS, REPLY_FLOOR)
    if role.usd < opening:
        return _hold(tx, goal, role, model, "role-budget", usd=dollars(opening))
    trouble = tx.get(Trouble, provider.name)
    if trouble and (trouble.stopped or is_cooling_down(tx, trouble)):
        return _hold(tx, goal, role, model, "provider", quietly=True)
    if lifted := tx.get(Unhirable, (goal.id, role.name, model)):
        tx.delete(lifted)
    if not opening:
        return True
    # An incarnation must be able to pay for a step and for its handoff.
    need = opening * (2 if task else 1)
    task_id, source_id = (task.id, task.source_id) if task else (None, source_id)
    return can_afford(tx, goal.id, task_id, need, on_plan=provider.is_plan, source_id=source_id)


def why_unhirable(tx: Tx, task: Task) -> Unhirable | None:
    """For a task that is otherwise ready for a run: why the role that it needs cannot start."""
    for_tact = task.state is not State.OPEN
    role = PRODUCER if for_tact else task.role
    held = select(Unhirable).filter_by(goal_id=task.goal_id, role=role)
    held = held.where(Unhirable.tried_at > tx.now - STILL_WANTED)
    if task.model and not for_tact:
        held = held.filter_by(model=task.model)
    else:  # a model that only some of the role's tasks name holds back no others
        named = select(Task.model).filter_by(goal_id=task.goal_id, role=role, state=State.OPEN)
        held = held.where(~named.where(Task.model == Unhirable.model).exists())
    return tx.scalar(held.limit(1))


def spent_budget_above(tx: Tx, task: Task) -> str | None:
    """For a task that is otherwise ready for a run: the phrase for the budget that it waits for."""
    for_tact = task.state is not State.OPEN
    short = {
        (each.scope, each.subject_id)
        for each in tx.scalars(select(Shortage))
        if need_of(each, for_tact=for_tact)
    }
    above = [(Scope.MONTH, 0), (Scope.DAY, task.goal_id), (Scope.SOURCE, task.source_id or 0)]
    if short:
        above += [(Scope.TASK, each.id) for each in lineage_of(tx, task)]
    return next((f"waits-money-{key[0]}" for key in above if key in short), None)


def _hold(
    tx: Tx, goal: Goal, role: Role, model: str, why: str, *, quietly: bool = False, **values: str
) -> bool:
    known = tx.get(Unhirable, (goal.id, role.name, model))
    if not quietly and (known is None or known.why != why):
        say(tx, phrase(tx, f"unhirable-{why}", role=role.name, model=model, **values))
    tx.merge(Unhirable(goal_id=goal.id, role=role.name, model=model, why=why, tried_at=tx.now))
    return False
