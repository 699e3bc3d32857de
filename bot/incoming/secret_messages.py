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
from bot.incoming.held_messages import hold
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
        may_go_on = WithheldMessage.is_long | WithheldMessage.held_for.is_not(None)
        known = select(WithheldMessage).where(is_named | may_go_on)
        self._withheld = {(m.message_id, m.sent_at.timestamp()): m for m in tx.scalars(known)}
        self._request = requests.open_request(tx)

    def __call__(self, raw: Json) -> Json | None:
        """The update as it may be stored, or None if it was dealt with here."""
        body, message = message_in(raw), None
        with suppress(Exception):  # reported when it is handled
            message = read_message(body)
        for quoted in _with_quoted(body)[1:]:
            if self._known(quoted):
                body.pop("quote", None)
                for field in quoted.keys() - {"message_id", "date", "chat", "from"}:
                    del quoted[field]
        if known := self._known(body):
            if not (message and "edited_message" in raw):
                return None
            if known.held_for:
                with explaining(self._tx):
                    hold(self._tx, self._settings, known.held_for, raw)
            if known.command in (None, message.text):  # a reaction can arrive as an edit
                return None
        if message and self._takes(raw, message):
            self.took_any = True
            return None
        return raw

    def _known(self, body: Json) -> WithheldMessage | None:
        return self._withheld.get((body.get("message_id", 0), body.get("date", 0)))

    def _takes(self, raw: Json, message: Incoming) -> bool:
        body = message_in(raw)
        typed = None if message.source else SHAPE.fullmatch(message.text.strip())
        command, argument = (typed[1].lower(), typed[2] or "") if typed else ("", "")
        if argument and _means_secret(command, argument):
            return self._command(body, message, argument)
        if "message" not in raw:
            return False
        if (part := self._part_before(message)) and part.is_long:
            return self._withhold(message, lambda: None)
        if part and (question_id := part.held_for) and command not in all_commands():
            return self._hold(raw, message, lambda: question_id)
        prompted = message.reply_to and requests.request_prompted_by(self._tx, message.reply_to)
        if not (request := prompted or self._request) or self._is_stored(message):
            return False
        is_open = request is self._request
        is_awaited = is_open and requests.is_in_time(request, message.sent_at)
        # Once the time is up, a `/cancel` that replies to another message is for that one's task.
        is_about_it = is_awaited or prompted or not message.reply_to
        if is_open and is_about_it and command == "cancel" and not argument:
            return self._withhold(message, lambda: self._cancel(request), harmless=True)
        if command in all_commands():
            return False
        if is_awaited:
            return self._withhold(message, lambda: self._answer(request, body, message))
        if is_open:
            requests.close_request(self._tx)  # Only this one message is in doubt.
            return self._hold(raw, message, lambda: requests.ask_if_secret(self._tx, request).id)
        return self._withhold(message, lambda: phrase(self._tx, "secret-late", name=request.label))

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

    def _hold(self, raw: Json, message: Incoming, question_id: Callable[[], int]) -> bool:
        """It is not deleted from the chat, also if the vault fails, as it may be words."""
        row = self._note(message, is_to_delete=False)
        with use_topic(message.topic_id), explaining(self._tx):
            row.held_for = question_id()
            hold(self._tx, self._settings, row.held_for, raw)
        self._request = requests.open_request(self._tx)
        return True

    def _withhold(
        self, message: Incoming, act: Callable[[], str | None], *, harmless: bool = False
    ) -> bool:
        """Whatever becomes of `act`, the message stays out of the record."""
        tx = self._tx
        row = self._note(message, is_to_delete=not harmless)
        row.command = message.text if harmless else None
        row.is_long = len(message.text) >= CHAT_SECRET_CHARACTERS
        with use_topic(message.topic_id), explaining(tx):
            if reply := act():
                say(tx, reply, loud=False)
        self._request = requests.open_request(tx)
        return True

    def _note(self, message: Incoming, *, is_to_delete: bool) -> WithheldMessage:
        row = WithheldMessage(
            message_id=message.message_id,
            sent_at=message.sent_at,
            is_long=False,
            is_to_delete=is_to_delete,
        )
        self._withheld[message.message_id, message.sent_at.timestamp()] = row = self._tx.merge(row)
        return row

    def _part_before(self, message: Incoming) -> WithheldMessage | None:
        """The long value or the held message of which this one may be a further part."""
        parts = (
            each
            for each in self._withheld.values()
            if (each.is_long or each.held_for)
            and each.message_id < message.message_id
            and abs(message.sent_at - each.sent_at) <= TOGETHER
        )
        return next(parts, None)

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
