"""The team on trial: a goal's roles as they stand, on their own models or on others."""

from dataclasses import dataclass
from typing import Any, Self, TypeVar

from sqlalchemy import inspect, select

from hq_core.base.settings import Settings
from hq_core.base.storage.base import Base
from hq_core.base.storage.blobs import load_blob, store_blob
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import OwnPrice
from hq_core.model.goals import Goal
from hq_core.model.roles import RoleVersion
from hq_core.model.team import PRODUCER
from hq_core.records.budgets.providers import is_on_plan
from hq_core.records.goals.find_goal import FIRST_GOAL
from hq_core.records.skills.skill_list import listed_skills
from hq_core.records.team.roles import SAME_MODEL, model_for, models_of, role_at, stronger_model
from hq_core.records.team.versions import current_versions
from hq_core.rules.team.edit_roles import known_price

Row = TypeVar("Row", bound=Base)


@dataclass(frozen=True)
class Team:
    goal: Goal
    roles: list[RoleVersion]
    producer_model: str
    model: str  # the coder's
    paid_models: list[str]
    uses_plan: bool

    @classmethod
    def of(
        cls, tx: Tx, settings: Settings, goal: Goal, model: str | None, producer_model: str | None
    ) -> Self:
        versions = [
            _on_model(each, producer_model if each.name == PRODUCER else model)
            for each in current_versions(tx, goal.id)
        ]
        roles = {each.name: role_at(tx, each) for each in versions}
        models = {name for role in roles.values() for name in models_of(role, settings)}
        models |= {stronger_model(role, settings) for role in roles.values()}
        prices = {name: known_price(tx, settings, name) for name in sorted(models)}
        paid = [name for name in prices if prices[name].worst(1, 1) and not is_on_plan(name)]
        producer, coder = (model_for(roles[name], settings) for name in (PRODUCER, "coder"))
        return cls(goal, versions, producer, coder, paid, any(map(is_on_plan, models)))

    @property
    def name(self) -> str:
        named = f"{self.model} under {self.producer_model}"
        return named if self.goal.id == FIRST_GOAL else f"{named} in {self.goal.name}"

    def copy(self, owners: Tx, tx: Tx) -> None:
        """The producer's memory stays behind, as it may tell of later commits."""
        tx.get_one(Goal, FIRST_GOAL).purpose = self.goal.purpose
        tx.add_all(map(copy_of, self.roles))
        names = sorted({name for role in self.roles for name in role.brief["skills"]})
        for skill in listed_skills(owners, names):
            tx.add(copy_of(skill, plugin=None))
            for blob in skill.files.values():
                store_blob(tx, load_blob(owners, blob))
        tx.add_all(map(copy_of, owners.scalars(select(OwnPrice))))


def copy_of(row: Row, **changes: Any) -> Row:
    """A row for another database, which gives it a new id."""
    columns = (column.key for column in inspect(type(row)).column_attrs if column.key != "id")
    return type(row)(**{name: getattr(row, name) for name in columns} | changes)


def _on_model(role: RoleVersion, model: str | None) -> RoleVersion:
    """A model that is named does all the role's work, or the figures would not be its own."""
    only = {"model": model, "stronger_model": SAME_MODEL, "fallback_model": SAME_MODEL}
    return copy_of(role, goal_id=FIRST_GOAL, brief=role.brief | only if model else role.brief)
