"""While a provider is down or stopped, or a plan is spent, a fallback model takes new runs."""

from datetime import timedelta

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Trouble
from hq_core.model.tasks import Task
from hq_core.records.budgets.providers import provider_name
from hq_core.records.team.roles import Role, fallback_model, model_for

# A shorter pause is an everyday rate limit, and is not worth another model's price.
DOWN_AFTER = timedelta(minutes=1)


def model_to_start(tx: Tx, role: Role, settings: Settings, task: Task | None = None) -> str:
    """Once a pause ends, the next run tries its own model again."""
    model = model_for(role, settings, task)
    return fallback_for(tx, role, settings, model) or model


def fallback_for(tx: Tx, role: Role, settings: Settings, model: str) -> str | None:
    """The model that would take over from `model` right now, if one would."""
    fallback = fallback_model(role, settings)
    return (
        fallback
        if fallback and _is_unavailable(tx, model) and not _is_unavailable(tx, fallback)
        else None
    )


def _is_unavailable(tx: Tx, model: str) -> bool:
    if (trouble := tx.get(Trouble, provider_name(model))) is None:
        return False
    until = trouble.until or tx.now
    return trouble.stopped or (until > tx.now and until - trouble.since >= DOWN_AFTER)
