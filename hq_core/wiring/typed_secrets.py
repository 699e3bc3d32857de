"""What follows a secret that the owner typed, in the chat or on a page."""

import os

from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import keep_secret
from hq_core.model.chat import Question
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.secret_requests import GIVEN
from hq_core.wiring.buttons import choose


def keep_typed_secret(tx: Tx, settings: Settings, setting: str, label: str, value: str) -> str:
    """Returns what the chat is told."""
    keep_secret(tx, settings, setting, value)
    key = "secret-kept-but-overridden" if os.environ.get(setting) else "secret-kept"
    return say(tx, phrase(tx, key, name=label, setting=setting), loud=False).text


def go_on_with_secret(tx: Tx, question_id: int | None) -> None:
    """Taps the question that waited for the secret, if one did."""
    question = tx.get(Question, question_id) if question_id else None
    if question and not question.closed_at:
        choose(tx, question, GIVEN)
