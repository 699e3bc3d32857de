"""What a surface's trial has found so far. It is kept in the owner's database."""

from decimal import Decimal
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel

from hq_core.base.storage.database import Tx
from hq_core.base.storage.preferences import Key
from hq_core.records.budgets.money import ZERO


class Verdict(StrEnum):
    SOLVED = "solved"
    WRONG = "accepted though wrong"
    UNFINISHED = "unfinished"
    OUT_OF_MONEY = "out of money"


class Case(BaseModel):
    commit: str
    parent: str
    message: str


class Attempt(BaseModel):
    """One team's work on one case. It has no verdict until it is over."""

    budget: Decimal = ZERO
    spent: dict[str, Decimal] = {}  # by model, as the owner's ledger has it
    hold: int | None = None  # the entry that stands for what is being spent now
    seconds: float = 0
    rounds: int = 0
    questions: int = 0
    verdict: Verdict | None = None
    reason: str = ""

    @property
    def usd(self) -> Decimal:
        return sum(self.spent.values(), ZERO)

    def is_due(self, budget: Decimal) -> bool:
        return not self.verdict or (self.verdict is Verdict.OUT_OF_MONEY and budget > self.budget)


class Trial(BaseModel):
    surface_id: int
    head: str  # stays as the branch moves on, so that every team gets the same cases
    examined: list[str] = []  # the commits that were kept or left out
    cases: list[Case] = []
    attempts: dict[str, dict[str, Attempt]] = {}  # by team, then by commit

    @classmethod
    def load(cls, tx: Tx, surface_id: int) -> Self | None:
        stored = _key(surface_id).get(tx)
        return cls.model_validate(stored) if stored else None

    def save(self, tx: Tx) -> None:
        _key(self.surface_id).set(tx, self.model_dump(mode="json"))

    def attempt(self, team: str, case: Case) -> Attempt:
        return self.attempts.setdefault(team, {}).setdefault(case.commit, Attempt())


def _key(surface_id: int) -> Key[dict[str, Any]]:
    return Key(f"trial of surface {surface_id}")
