"""Takes `/secret` and its value out of the updates before anything is stored.

The value is encrypted in the transaction that records its message's id. After a crash Telegram
delivers the message again, and either nothing has happened yet or the id is known.
"""

import difflib
import re
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import exists, select

from bot.commands import all_commands
from bot.incoming.admission import message_in
from bot.incoming.messages import read_message
from bot.incoming.secret_values import refuse_altered, remove_secret, take_value
from bot.incoming.typed_commands import SHAPE
from bot.incoming.updates import explaining
from bot.telegram.api import Json
from hq_core.base.errors import Refused
from hq_core.base.limits import CHAT_SECRET_CHARACTERS
from hq_core.base.settings import Settings
from hq_core.base.storage.database import Tx
from hq_core.base.storage.named_secrets import NAME, name_of, setting_of
from hq_core.model.inbox import Update
from hq_core.model.secrets import SecretRequest, WithheldMessage
from hq_core.records.chat import secret_requests as requests
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.topics import use_topic
from hq_core.records.inbox.incoming import Incoming
from hq_core.rules.inbox.message_groups import TOGETHER

_NAME_AND_VALUE = re.compile(r"(\w*)[\s=]*(.*)", re.DOTALL)


class SecretFilter:
    """One batch of the owner's updates passes through it, in order."""

    def __init__(self, tx: Tx, settings: Settings, updates: list[Json]) -> None:
        self._tx, self._settings = tx, settings
        self.took_any = False
        bodies = [each for raw in updates for each in _with_quoted(message_in(raw))]
        is_named = WithheldMessage.message_id.in_({body.get("message_id", 0) for body in bodies})
        known = select(WithheldMessage).where(is_named | WithheldMessage.is_long)
        self._withheld = {(m.message_id, m.sent_at.timestamp()): m for m in tx.scalars(known)}
        self._request = requests.open_request(tx)

    def __call__(self, raw: Json) -> Json | None:
        """The update as it may be stored, or None if it was dealt with here."""
        body, message = message_in(raw), None
        with suppress(Exception):  # reported when it is handled
            message = read_message(body)
        if known := self._known(body):
            if not (message and known.command and "edited_message" in raw):
                return None
            if known.command == message.text:  # a reaction can arrive as an edit
                return None
        if message and self._takes(body, message, is_new="message" in raw):
            self.took_any = True
            return None
        for quoted in _with_quoted(body)[1:]:
            if self._known(quoted):
                body.pop("quote", None)
                for field in quoted.keys() - {"message_id", "date", "chat", "from"}:
                    del quoted[field]
        return raw

    def _known(self, body: Json) -> WithheldMessage | None:
        return self._withheld.get((body.get("message_id", 0), body.get("date", 0)))

    def _takes(self, body: Json, message: Incoming, *, is_new: bool) -> bool:
        typed = None if message.source else SHAPE.fullmatch(message.text.strip())
        command, argument = (typed[1].lower(), typed[2] or "") if typed else ("", "")
        if argument and _means_secret(command, argument):
            return self._command(body, message, argument)
        if not is_new:
            return False
        if self._continues_long_value(message):
            return self._withhold(message, lambda: None)
        prompted = message.reply_to and requests.request_prompted_by(self._tx, message.reply_to)
        if not (request := prompted or self._request) or self._is_stored(message):
            return False
        is_awaited = request is self._request and requests.is_in_time(request, message.sent_at)
        if is_awaited and command == "cancel" and not argument:
            return self._withhold(message, lambda: self._cancel(request), harmless=True)
        if command in all_commands():
            return False
        if not (is_awaited or prompted):
            requests.close_request(self._tx)
            self._request = None
            return False
        if not is_awaited:
            late = phrase(self._tx, "secret-late", name=request.label)
            return self._withhold(message, lambda: late)
        return self._withhold(message, lambda: self._answer(request, body, message))

    def _command(self, body: Json, message: Incoming, argument: str) -> bool:
        tx, settings = self._tx, self._settings
        parts = _NAME_AND_VALUE.fullmatch(argument)
        assert parts
        name, value = _as_name(parts[1]), parts[2]
        requests.close_request(tx)
        self._request = None
        if not name or message.files or (value and parts.start(2) == parts.end(1)):
            return self._withhold(message, lambda: phrase(tx, "secret-bad-name"))
        if name == "REMOVE" and (doomed := _as_name(value)):
            return self._withhold(
                message, lambda: remove_secret(tx, settings, setting_of(doomed)), harmless=True
            )
        if name in ("REMOVE", "LIST", "SET", "ADD", "DELETE"):
            return self._withhold(message, lambda: phrase(tx, "secret-how"), harmless=not value)
        setting = setting_of(name)

        def run() -> None:
            if value:
                refuse_altered(tx, body, message, value)
                take_value(tx, settings, setting, name_of(setting), value)
            else:
                requests.request_secret(tx, setting, name_of(setting), typed_at=message.sent_at)

        return self._withhold(message, run, harmless=not value)

    def _answer(self, request: SecretRequest, body: Json, message: Incoming) -> str | None:
        tx, value = self._tx, message.text.strip()
        try:
            refuse_altered(tx, body, message, value)
        except Refused as refusal:
            return f"{refusal} {phrase(tx, 'secret-still-waiting')}"
        requests.close_request(tx)
        take_value(tx, self._settings, request.setting, request.label, value, request.question_id)
        return None

    def _cancel(self, request: SecretRequest) -> str:
        requests.close_request(self._tx)
        return phrase(self._tx, "secret-cancelled", name=request.label)

    def _withhold(
        self, message: Incoming, act: Callable[[], str | None], *, harmless: bool = False
    ) -> bool:
        """Whatever becomes of `act`, the message stays out of the record."""
        tx = self._tx
        row = WithheldMessage(
            message_id=message.message_id,
            sent_at=message.sent_at,
            command=message.text if harmless else None,
            is_long=len(message.text) >= CHAT_SECRET_CHARACTERS,
            is_to_delete=not harmless,
        )
        self._withheld[message.message_id, message.sent_at.timestamp()] = tx.merge(row)
        with use_topic(message.topic_id), explaining(tx):
            if reply := act():
                say(tx, reply, loud=False)
        self._request = requests.open_request(tx)
        return True

    def _continues_long_value(self, message: Incoming) -> bool:
        return any(
            each.message_id < message.message_id and abs(message.sent_at - each.sent_at) <= TOGETHER
            for each in self._withheld.values()
            if each.is_long
        )

    def _is_stored(self, message: Incoming) -> bool:
        """Words from before the request come again if HQ died before it confirmed them."""
        sent = Update.raw["message"]["date"].as_integer() == int(message.sent_at.timestamp())
        same = exists().where(Update.message_id == message.message_id, sent)
        return bool(self._tx.scalar(select(same)))


def _with_quoted(body: Json) -> list[Json]:
    return [body, *filter(None, map(body.get, ("reply_to_message", "pinned_message")))]


def _as_name(word: str) -> str:
    """A phone's keyboard makes small letters easy. A word in mixed case is more likely a value."""
    return (
        word.upper() if (word.islower() or word.isupper()) and NAME.fullmatch(word.upper()) else ""
    )


def _means_secret(command: str, argument: str) -> bool:
    """A slip in the command's name must not turn `NAME value` into words."""
    is_near = bool(difflib.get_close_matches(command, ["secret"], cutoff=0.8))
    return command == "secret" or (is_near and bool(NAME.fullmatch(argument.split()[0])))
