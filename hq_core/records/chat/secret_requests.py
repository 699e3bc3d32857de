"""Asking the owner for a secret: their next message is the value, and is not words."""

from datetime import datetime, timedelta

from sqlalchemy import select, update

from hq_core.base.limits import SECRET_WAIT_MINUTES
from hq_core.base.storage.database import Tx
from hq_core.model.chat import Form, Message, Question, QuestionKind
from hq_core.model.secrets import SecretRequest
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.questions import QuestionData, ask, close_question
from hq_core.records.chat.topics import use_topic

# The key with which a request's question is tapped, once the value is kept.
GIVEN = "given"
AS_SECRET, AS_WORDS = "secret", "words"
WAIT = timedelta(minutes=SECRET_WAIT_MINUTES)
# Telegram's clock counts whole seconds, and need not agree with ours.
CLOCK_SLACK = timedelta(minutes=1)

_OPEN = SecretRequest.closed_at.is_(None)


def request_secret(
    tx: Tx,
    setting: str,
    label: str,
    question: Question | None = None,
    typed_at: datetime | None = None,
) -> None:
    """Only for the owner's own tap or command: otherwise their next message may be anything."""
    close_request(tx)
    text = phrase(tx, "secret-prompt", name=label, minutes=SECRET_WAIT_MINUTES)
    tx.add(
        SecretRequest(
            setting=setting,
            label=label,
            prompt_id=say(tx, text, form=Form.PROMPT, loud=False).id,
            question_id=question.id if question else None,
            typed_at=typed_at or tx.now,
            asked_at=tx.now,
        )
    )
    tx.flush()


def open_request(tx: Tx) -> SecretRequest | None:
    return tx.scalar(select(SecretRequest).where(_OPEN))


def close_request(tx: Tx) -> None:
    tx.execute(update(SecretRequest).where(_OPEN).values(closed_at=tx.now))


def is_in_time(request: SecretRequest, sent_at: datetime) -> bool:
    """It counts when a message was sent, so one that waited out a stop of HQ is still the value."""
    after_prompt = request.asked_at - CLOCK_SLACK <= sent_at <= request.asked_at + WAIT
    return after_prompt or sent_at <= request.typed_at + WAIT


def request_prompted_by(tx: Tx, telegram_id: int) -> SecretRequest | None:
    prompts = select(SecretRequest).join(Message).where(Message.telegram_id == telegram_id)
    return tx.scalar(prompts.order_by(SecretRequest.id.desc()).limit(1))


def announce_time_up(tx: Tx) -> timedelta | None:
    """Returns how long a request has left. One that is past stays open for a late value."""
    request = open_request(tx)
    if request is None or request.is_time_up:
        return None
    if (left := request.asked_at + WAIT - tx.now) > timedelta():
        return left
    request.is_time_up = True
    with use_topic(tx.get_one(Message, request.prompt_id).topic_id):
        say(tx, phrase(tx, "secret-time-up", name=request.label), loud=False)
    return None


class LateSecretQuestion(QuestionData):
    """The bot acts on the answer, as the message is encrypted: bot/incoming/held_messages.py."""

    kind = QuestionKind.LATE_SECRET
    request: int

    def tap(self, tx: Tx, question: Question, key: str) -> None:
        close_question(tx, question, key)


def ask_if_secret(tx: Tx, request: SecretRequest) -> Question:
    options = {key: phrase(tx, f"secret-held-{key}") for key in (AS_SECRET, AS_WORDS)}
    line = phrase(tx, "secret-held", name=request.label)
    return ask(tx, LateSecretQuestion(request=request.id), line, options)
