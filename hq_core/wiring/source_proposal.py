"""Adding or changing a source from the chat. It is here as it needs the list of kinds."""

import json
from decimal import Decimal
from typing import Any

from pydantic import Field, field_validator

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Scope
from hq_core.model.goals import Goal
from hq_core.model.sources import EventSource
from hq_core.records.budgets.allowances import DEFAULTS, source_budget
from hq_core.records.budgets.money import dollars, parse_usd
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, quoted
from hq_core.records.sources.lookup import source_named
from hq_core.rules.sources.lifecycle import (
    USUAL_RATE,
    Terms,
    add_source,
    change_source,
    check_new_source,
)
from hq_core.wiring.sources import SOURCE_KINDS, parse_kind


class SourceProposal(Proposal):
    __doc__ = f"""Add a source of outside events; or, with no type, change one. type:
    {", ".join(SOURCE_KINDS)}; give it with no settings to be told them. words: what the owner
    wants done with each event, in their own words. usd: its daily budget. rate: items an hour.
    ask_first: they tap before any role is hired."""

    called = "source"
    may_go_stale = True
    name: str
    type: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    words: str | None = None
    usd: Decimal | None = None
    rate: int | None = None
    ask_first: bool | None = None

    @field_validator("usd", mode="before")
    @classmethod
    def _dollars(cls, usd: object) -> Decimal | None:
        return None if usd is None else parse_usd(str(usd), "usd")

    @field_validator("settings", mode="before")
    @classmethod
    def _unquoted(cls, settings: object) -> object:
        return json.loads(settings or "{}") if isinstance(settings, str) else settings

    def shown(self, tx: Tx, goal: Goal) -> str:
        self._terms.check()
        if old := self._changed(tx, goal):
            lines = [phrase(tx, "source-change", name=self.name)]
        else:
            kind = parse_kind(self.type, self.settings)
            check_new_source(tx, self.name)
            heading = phrase(tx, "source-proposal", name=self.name, goal=goal.name)
            lines = [heading, kind.shown(tx, self.name)]
        usd = source_budget(tx, old.id) if old else DEFAULTS[Scope.SOURCE]
        asks = bool(old and old.asks_first) if self.ask_first is None else self.ask_first
        terms = phrase(
            tx,
            "source-terms",
            usd=dollars(usd if self.usd is None else self.usd),
            rate=self.rate or (old.rate if old else USUAL_RATE),
            asks="yes" if asks else "no",
        )
        words = (old.words if old else "") if self.words is None else self.words.strip()
        said = f"{phrase(tx, 'source-words')}\n{quoted(words)}"
        return "\n".join([*lines, terms, said if words else phrase(tx, "source-no-words")])

    def make(self, tx: Tx, goal: Goal) -> None:
        if old := self._changed(tx, goal):
            change_source(tx, old, self._terms)
        else:
            add_source(tx, goal, self.name, parse_kind(self.type, self.settings), self._terms)

    @property
    def _terms(self) -> Terms:
        return Terms(self.words, self.usd, self.rate, self.ask_first)

    def _changed(self, tx: Tx, goal: Goal) -> EventSource | None:
        old = None if self.type or self.settings else source_named(tx, self.name)
        if old and old.goal_id != goal.id:
            raise Refused(f"{old.name} belongs to another goal: the owner asks for this there.")
        return old
