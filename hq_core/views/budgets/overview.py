"""The budgets, prices and providers as they stand, for listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Allowance, OwnPrice, Scope, Trouble
from hq_core.model.goals import Goal
from hq_core.model.tasks import CLOSED, Task
from hq_core.model.team import PRODUCER
from hq_core.records.budgets.allowances import task_budget_default
from hq_core.records.budgets.balances import balances
from hq_core.records.budgets.plan import is_signed_in
from hq_core.records.budgets.prices import Rates, own_price, price_of
from hq_core.records.budgets.providers import (
    CHATGPT,
    find_provider,
    key_setting,
    provider_name,
    provider_names,
)
from hq_core.records.budgets.spending import task_balance
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.sources.lookup import all_sources, source_balance
from hq_core.records.team.roles import Role, find_role, models_of, working_roles
from hq_core.rules.budgets.cool_down import Fault, is_cooling_down


@dataclass(frozen=True)
class Budget:
    budget: str
    of: str
    usd: Decimal
    spent: Decimal | None = None
    context_tokens: int | None = None


def all_budgets(tx: Tx, goal_id: int | None) -> list[Budget]:
    found: list[Budget] = []
    for goal in _goals(tx, goal_id):
        month, day = balances(tx, goal.id)
        found = found or [Budget("month", "all goals", month.budget, month.spent)]
        found.append(Budget("day", goal.name, day.budget, day.spent))
        for source in (each for each in all_sources(tx) if each.goal_id == goal.id):
            own = source_balance(tx, source)
            found.append(Budget("day", f"source {source.name}", own.budget, own.spent))
        found.append(Budget("each task", goal.name, task_budget_default(tx, goal)))
        special = select(Allowance.subject_id).filter_by(scope=Scope.TASK)
        tasks = select(Task).where(Task.id.in_(special), Task.state.not_in(CLOSED))
        for task in tx.scalars(tasks.filter_by(goal_id=goal.id).order_by(Task.id)).all():
            own = task_balance(tx, task)
            found.append(Budget("task", task.name, own.budget, own.spent))
        found += [
            Budget("each run", f"{goal.name}: {role.name}", role.usd, None, role.context_tokens)
            for role in _roles(tx, goal)
        ]
    return found


def all_prices(
    tx: Tx, settings: Settings, goal_id: int | None
) -> list[tuple[str, str, Rates | None]]:
    """Each model, where its price comes from, and its rates for a small context."""
    roles = [role for goal in _goals(tx, goal_id) for role in _roles(tx, goal)]
    used = {model for role in roles for model in models_of(role, settings)}
    found = []
    for model in sorted(used | set(tx.scalars(select(OwnPrice.model)))):
        price, source = own_price(tx, model), "yours"
        try:
            if price is None:
                price = price_of(tx, find_provider(settings, provider_name(model)), model)
                source = "listed" if price else "none: set one with `hq price set`"
        except Refused as missing:
            source = str(missing)
        found.append((model, source, price.tiers[0] if price else None))
    return found


def all_providers(tx: Tx, settings: Settings) -> list[dict[str, str]]:
    found = []
    for name in dict.fromkeys(
        [*provider_names(settings), *([CHATGPT] if is_signed_in(tx) else [])]
    ):
        try:
            provider = find_provider(settings, name)
            kind, address, state = provider.kind.value, provider.api, _state(tx, name)
        except Refused as wrong:
            kind, address, state = "", "", str(wrong)
        found.append({"name": name, "kind": kind, "address": address, "state": state})
    return found


def _state(tx: Tx, name: str) -> str:
    if name == CHATGPT and not is_signed_in(tx):
        return "not signed in: run `hq login chatgpt`"
    trouble = tx.get(Trouble, name)
    if trouble and trouble.stopped:
        if trouble.kind == Fault.KEY:
            return f"stopped: it refuses {'the sign-in' if name == CHATGPT else key_setting(name)}"
        return (
            "stopped: no credit" if trouble.kind == Fault.CREDIT else f"stopped: {trouble.message}"
        )
    if trouble and is_cooling_down(tx, trouble):
        state = "spent, and not tried" if trouble.kind == Fault.PLAN_SPENT else "cooling down"
        return f"{state} until {owner_time(tx, trouble.until):%H:%M:%S}"
    return "no known trouble"


def _goals(tx: Tx, goal_id: int | None) -> Sequence[Goal]:
    if goal_id:
        return [tx.get_one(Goal, goal_id)]
    return tx.scalars(select(Goal).order_by(Goal.id)).all()


def _roles(tx: Tx, goal: Goal) -> list[Role]:
    return [find_role(tx, goal.id, PRODUCER), *working_roles(tx, goal.id)]
