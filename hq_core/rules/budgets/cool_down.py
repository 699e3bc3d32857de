"""A failing provider gets one shared pause, and then one probe. Each provider has its own."""

from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import select

from hq_core.base.storage.database import Tx
from hq_core.model.budgets import Trouble
from hq_core.model.chat import Question, QuestionKind
from hq_core.records.budgets.plan import USAGE_PAGE
from hq_core.records.budgets.providers import CHATGPT, key_setting
from hq_core.records.chat.language import phrase
from hq_core.records.chat.questions import QuestionData, ask, close_question

PAUSES = tuple(timedelta(seconds=seconds) for seconds in (1, 2, 4, 8, 15, 30, 60))
LONGEST_PAUSE = timedelta(hours=24)
# A probe whose worker died is replaced after this long. Until then, nothing starts.
PROBE_TIME = timedelta(seconds=5)
# A run waits out a pause up to this long, even if it has a model to fall back on.
SHORT_PAUSE = timedelta(seconds=10)
# OpenAI does not say when a spent plan renews, and a refused request costs nothing.
PLAN_PAUSE = timedelta(minutes=15)
NOTIFY_AFTER = timedelta(minutes=20)


class Fault(StrEnum):
    BUSY = "busy"
    DROPPED = "dropped"
    KEY = "key"
    CREDIT = "credit"
    ACCOUNT = "account"  # such as a missing model, or a hold
    PLAN_SPENT = "plan spent"

    @property
    def needs_owner(self) -> bool:
        return self in (Fault.KEY, Fault.CREDIT, Fault.ACCOUNT)


def is_cooling_down(tx: Tx, trouble: Trouble) -> bool:
    return trouble.until is not None and trouble.until > tx.now


def take_probe(tx: Tx, trouble: Trouble) -> bool:
    """The first request after a pause goes alone."""
    if trouble.until is None:
        return False
    trouble.until = tx.now + PROBE_TIME
    return True


def note_fault(
    tx: Tx,
    provider: str,
    fault: Fault,
    retry_after: timedelta | None,
    *,
    by_probe: bool,
    message: str = "",
) -> None:
    """Requests that were under way together count as one failure."""
    trouble = lock_trouble(tx, provider) or Trouble(provider=provider, failures=0, since=tx.now)
    is_new = by_probe or trouble.until is None
    trouble.failures += is_new
    is_spent = fault is Fault.PLAN_SPENT
    pause = PLAN_PAUSE if is_spent else PAUSES[min(trouble.failures, len(PAUSES)) - 1]
    until = tx.now + min(max(retry_after or pause, PAUSES[0]), LONGEST_PAUSE)
    trouble.until = until if by_probe else max(until, trouble.until or until)
    if not trouble.stopped:
        trouble.kind, trouble.stopped, trouble.message = fault, fault.needs_owner, message
    tx.add(trouble)
    told = tx.get(Question, trouble.question_id) if trouble.question_id else None
    already = told is not None and (ProviderQuestion.of(told).stopped or not trouble.stopped)
    is_lasting = trouble.stopped or is_spent or trouble.until - trouble.since > NOTIFY_AFTER
    if is_lasting and not already:
        _withdraw(tx, trouble)
        _tell(tx, trouble)


def note_answer(tx: Tx, provider: str) -> None:
    """The provider has answered the probe, so other requests may follow."""
    if (trouble := lock_trouble(tx, provider)) and not trouble.stopped:
        trouble.until = None


def note_recovery(tx: Tx, provider: str) -> None:
    """Ends the provider's trouble: a whole reply came, with no fault since the probe."""
    if (trouble := lock_trouble(tx, provider)) and trouble.until is None:
        _withdraw(tx, trouble)
        tx.delete(trouble)


def try_providers_again(tx: Tx, _: datetime | None = None) -> None:
    """Lifts the pauses after a restart, as a key may have changed.

    If a provider fails again, the owner is not told again.
    """
    for trouble in tx.scalars(select(Trouble).where(Trouble.stopped).with_for_update()).all():
        trouble.stopped, trouble.until = False, tx.now


class ProviderQuestion(QuestionData):
    kind = QuestionKind.PROVIDER_STOPPED
    provider: str
    stopped: bool

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        close_question(tx, question, key)
        try_provider_again(tx, self.provider)


def try_provider_again(tx: Tx, provider: str) -> None:
    """Lifts a provider's pause after the owner has acted.

    If it still fails, they are told again.
    """
    if trouble := lock_trouble(tx, provider):
        _withdraw(tx, trouble)
        trouble.stopped, trouble.question_id = False, None
        trouble.since = trouble.until = tx.now


def lock_trouble(tx: Tx, provider: str) -> Trouble | None:
    return tx.get(Trouble, provider, with_for_update=True)


def _tell(tx: Tx, trouble: Trouble) -> None:
    name = trouble.provider
    key = f"provider-{trouble.kind}" if trouble.stopped else "provider-down"
    if trouble.kind == Fault.PLAN_SPENT:
        key = "plan-spent"
    elif trouble.kind == Fault.KEY and name == CHATGPT:
        key = "plan-signed-out"
    line = phrase(tx, key, provider=name, setting=key_setting(name), address=USAGE_PAGE)
    if trouble.message and key != "plan-spent":
        line += " " + phrase(tx, "provider-says", said=trouble.message)
    options = {"retry": phrase(tx, "provider-retry")}
    data = ProviderQuestion(provider=name, stopped=trouble.stopped)
    trouble.question_id = ask(tx, data, line, options, holds=False).id


def _withdraw(tx: Tx, trouble: Trouble) -> None:
    told = tx.get(Question, trouble.question_id) if trouble.question_id else None
    if told and told.closed_at is None:
        close_question(tx, told)
