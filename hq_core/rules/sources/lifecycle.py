"""Adding, changing, pausing and removing a source, from the chat or the terminal."""

import re
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.limits import MOST_USD, SOURCE_RATE, SOURCE_WORDS_CHARACTERS, SOURCES
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.sources import EventSource
from hq_core.records.budgets.allowances import set_source_budget
from hq_core.records.chat.language import phrase
from hq_core.records.sources.kinds import SourceKind
from hq_core.records.sources.lookup import all_sources, find_source, source_named

NAME = re.compile(r"[a-z][a-z0-9-]{0,39}")
USUAL_RATE = 20


@dataclass(frozen=True)
class Terms:
    """What every kind of source has. None leaves a term as it is, or at its default."""

    words: str | None = None
    usd: Decimal | None = None
    rate: int | None = None
    asks_first: bool | None = None

    def check(self) -> None:
        if len(self.words or "") > SOURCE_WORDS_CHARACTERS:
            raise Refused(f"A source's words are at most {SOURCE_WORDS_CHARACTERS:,} characters.")
        if self.rate is not None and not 1 <= self.rate <= SOURCE_RATE:
            raise Refused(f"A source's rate is from 1 to {SOURCE_RATE:,} items an hour.")
        if self.usd is not None and not (self.usd.is_finite() and 0 <= self.usd <= MOST_USD):
            raise Refused(f"A source's daily budget is from 0 to {MOST_USD:,} dollars.")


def check_new_source(tx: Tx, name: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused("A source's name is up to 40 small letters, digits and -, such as alerts.")
    if source_named(tx, name):
        raise Refused(phrase(tx, "source-exists", name=name))
    if len(all_sources(tx)) >= SOURCES:
        raise Refused(f"HQ has at most {SOURCES} sources: remove one first.")


def add_source(
    tx: Tx, goal: Goal, name: str, kind: SourceKind, terms: Terms | None = None
) -> EventSource:
    """A name that was removed keeps its keys, so adding it again files nothing twice."""
    check_new_source(tx, name)
    kind.shown(tx, name)
    source = tx.scalar(select(EventSource).filter_by(name=name)) or EventSource(name=name)
    source.goal_id, source.kind = goal.id, kind.called
    source.settings, source.cursor = kind.model_dump(mode="json"), {}
    source.words, source.rate, source.asks_first = "", USUAL_RATE, False
    source.removed = source.paused = False
    source.failures, source.failure, source.storm_id = 0, "", None
    source.poll_at = tx.now if kind.pause() else None
    tx.add(source)
    tx.flush()
    set_source_budget(tx, source.id, None)
    change_source(tx, source, terms or Terms())
    return source


def change_source(tx: Tx, source: EventSource, terms: Terms) -> None:
    terms.check()
    if terms.words is not None:
        source.words = terms.words.strip()
    if terms.asks_first is not None:
        source.asks_first = terms.asks_first
    if terms.usd is not None:
        set_source_budget(tx, source.id, terms.usd)
    source.rate = terms.rate or source.rate


def switch_source(tx: Tx, name: str, verb: str) -> str:
    """Pauses, resumes or removes a source, and says so. What it has filed is still decided."""
    source = find_source(tx, name)
    source.paused, source.removed = verb != "resume", verb == "remove"
    # A resumed source polls at once, as the owner may have mended what made it fail.
    source.poll_at = source.poll_at and tx.now
    return phrase(tx, f"source-{verb}", name=source.name)
