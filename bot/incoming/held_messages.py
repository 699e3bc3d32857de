"""A message that comes after the time for a secret may be the value, or may be words.

Its updates wait in the vault, where no model sees them, until the owner says which it is.
"""

import json
from collections.abc import Sequence

from sqlalchemy import delete, select, update

from bot.incoming.admission import message_in, store_updates
from bot.incoming.messages import read_message, topic_in
from bot.incoming.secret_values import refuse_altered, take_value
from bot.incoming.updates import explaining
from bot.telegram.api import Json
from hq_core.base.errors import Refused
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.vault import forget_secret, read_secret, store_encrypted
from hq_core.model.chat import Question
from hq_core.model.secrets import SecretRequest, WithheldMessage
from hq_core.records.chat.outbox import say
from hq_core.records.chat.secret_requests import AS_WORDS, LateSecretQuestion, request_secret
from hq_core.records.chat.topics import use_topic


def hold(tx: Tx, settings: Settings, question_id: int, raw: Json) -> None:
    held = [*_held(tx, settings, question_id), raw]
    store_encrypted(tx, settings, _vault_name(question_id), json.dumps(held))


def answered_holds(tx: Tx) -> Sequence[Question]:
    holding = Question.id.in_(select(WithheldMessage.held_for))
    return tx.scalars(select(Question).where(holding, Question.closed_at.is_not(None))).all()


def end_answered_holds(tx: Tx, settings: Settings, owner: int | None) -> None:
    for question in answered_holds(tx):
        its = WithheldMessage.held_for == question.id
        with explaining(tx):
            held = _held(tx, settings, question.id)
            if question.answer == AS_WORDS:
                tx.execute(delete(WithheldMessage).where(its))
                store_updates(tx, held, owner, lambda raw: raw)
            else:
                _keep(tx, settings, question, list(map(message_in, held)))
        forget_secret(tx, _vault_name(question.id))
        ended = {"held_for": None, "is_to_delete": question.answer != AS_WORDS}
        tx.execute(update(WithheldMessage).where(its).values(ended))


def _keep(tx: Tx, settings: Settings, question: Question, bodies: list[Json]) -> None:
    """The value is the first message, as last edited. If it is refused, HQ asks again."""
    request = tx.get_one(SecretRequest, LateSecretQuestion.of(question).request)
    body = [each for each in bodies if each["message_id"] == bodies[0]["message_id"]][-1]
    message = read_message(body)
    assert message
    with use_topic(topic_in(body)):
        try:
            refuse_altered(tx, body, message, value := message.text.strip())
        except Refused as refusal:
            say(tx, str(refusal), loud=False)
            waiting = tx.get(Question, request.question_id) if request.question_id else None
            request_secret(tx, request.setting, request.label, waiting)
        else:
            take_value(tx, settings, request.setting, request.label, value, request.question_id)


def _held(tx: Tx, settings: Settings, question_id: int) -> list[Json]:
    return list(json.loads(read_secret(tx, settings, _vault_name(question_id)) or "[]"))


def _vault_name(question_id: int) -> str:
    return f"held message {question_id}"
