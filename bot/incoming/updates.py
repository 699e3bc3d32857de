"""Acting on stored updates, in the order in which they came."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from sqlalchemy import select, update

from bot.commands import replying_to
from bot.door import log
from bot.incoming.admission import body_of, message_in
from bot.incoming.messages import read_message, topic_in
from bot.incoming.typed_commands import command_in, command_shape, names_city
from bot.telegram.api import Json
from hq_core.base.errors import HQError
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Database, Tx
from hq_core.base.storage.savepoints import isolated
from hq_core.model.inbox import Update
from hq_core.records.chat.language import phrase, translated
from hq_core.records.chat.outbox import say
from hq_core.records.chat.time_zone import owner_zone
from hq_core.records.chat.topics import current_topic, use_topic
from hq_core.records.inbox.incoming import Incoming
from hq_core.rules.inbox.destination import file_edit, file_messages
from hq_core.views.board.in_chat import GRAPH, MORE, show_graph, show_more_buttons
from hq_core.wiring.buttons import press

BATCH = 100


@dataclass(frozen=True)
class Slow:
    """Work that runs in a thread, after the commit. What it returns is the reply."""

    run: Callable[[Database], str | None]
    topic_id: int | None
    reply_to: int | None = None


@dataclass
class AfterCommit:
    """What follows the commit."""

    count: int = 0
    is_heard: bool = False  # also of a secret, which is not stored
    receipts: list[tuple[int, int]] = field(default_factory=list)  # chat, message
    toasts: list[tuple[str, str]] = field(default_factory=list)  # tap, text
    slow: list[Slow] = field(default_factory=list)


def handle_stored(tx: Tx) -> AfterCommit:
    waiting = select(Update.id, Update.raw).where(~Update.handled).order_by(Update.id)
    if not (stored := tx.execute(waiting.limit(BATCH)).all()):
        return AfterCommit()
    tx.execute(update(Update).where(Update.id.in_(id for id, _ in stored)).values(handled=True))
    _follow_language(tx, body_of(stored[-1].raw))
    after = AfterCommit(len(stored))
    read = [
        (raw, _plain_message(tx, raw)) for id, raw in stored if not _repeats_command(tx, id, raw)
    ]
    for are_plain, pairs in groupby(read, lambda pair: pair[1] is not None):
        run = list(pairs)
        new = [(raw, message) for raw, message in run if message and "message" in raw]
        if are_plain and new and _filed_together(tx, new, after):
            # An edit needs only its own message to be filed, so it does not cut a run in two.
            run = [(raw, message) for raw, message in run if "message" not in raw]
        for raw, _ in run:
            _handle_alone(tx, raw, after)
    return after


def _repeats_command(tx: Tx, update_id: int, raw: Json) -> bool:
    """A first reaction to a message can arrive as an edit that changes nothing."""
    edited = raw.get("edited_message")
    if not edited or _plain_message(tx, raw):
        return False
    earlier = select(Update.raw).filter_by(message_id=edited.get("message_id"))
    last = tx.scalar(earlier.where(Update.id < update_id).order_by(Update.id.desc()).limit(1))
    with suppress(Exception):  # reported when it is handled alone
        old, new = read_message(message_in(last or {})), read_message(edited)
        return old is not None and new is not None and old.text == new.text
    return False


def _plain_message(tx: Tx, raw: Json) -> Incoming | None:
    """The update's message, new or edited, unless it is a command."""
    with suppress(Exception):  # reported when it is handled alone
        message = read_message(message_in(raw), owner_zone(tx))
        if message and not (command_shape(message) or names_city(tx, message)):
            return message
    return None


def _filed_together(tx: Tx, run: Sequence[tuple[Json, Incoming]], after: AfterCommit) -> bool:
    """Files several messages at once. If one fails, none is filed, and each is then tried alone."""
    failures: list[Exception] = []
    with isolated(tx, failures.append):
        file_messages(tx, [message for _, message in run])
    if failures:
        return False
    after.receipts += [(body_of(raw)["chat"]["id"], message.message_id) for raw, message in run]
    return True


def _handle_alone(tx: Tx, raw: Json, after: AfterCommit) -> None:
    """What goes wrong with one update is undone, and touches no other."""
    body = body_of(raw)
    with use_topic(topic_in(body.get("message", body))), explaining(tx):
        _handle(tx, raw, after)
        return
    if "callback_query" in raw:  # A tap that failed is answered too, or its button keeps spinning.
        after.toasts.append((body["id"], ""))


def explaining(tx: Tx) -> AbstractContextManager[None]:
    """What fails inside is undone, and the owner is told."""
    return isolated(tx, partial(explain, tx))


def explain(tx: Tx, failure: Exception) -> None:
    if isinstance(failure, HQError):
        say(tx, translated(tx, str(failure)), loud=False)
    else:
        log.error("an update could not be handled", exc_info=failure)
        say(tx, phrase(tx, "door-failed", cause=type(failure).__name__))


def _handle(tx: Tx, raw: Json, after: AfterCommit) -> None:
    if tap := raw.get("callback_query"):
        after.toasts.append((tap["id"], _tap(tx, tap.get("data", ""), after)))
        return
    if not (message := read_message(body := message_in(raw), owner_zone(tx))):
        return
    if "edited_message" in raw and file_edit(tx, message):
        return
    if (typed := command_in(tx, message)) is None:
        file_messages(tx, [message])
        tx.flush()
        after.receipts.append((body["chat"]["id"], message.message_id))
        return
    command, argument = typed
    if command.is_slow:
        slow = Slow(lambda db: command.run(db, argument), message.topic_id, message.reply_to)
        after.slow.append(slow)
        return
    with replying_to(message.reply_to):
        if reply := command.run(tx, argument):
            say(tx, reply, loud=False)


def _tap(tx: Tx, data: str, after: AfterCommit) -> str:
    kind, _, goal_id = data.partition(":")
    if kind == GRAPH:
        after.slow.append(Slow(partial(show_graph, goal_id=int(goal_id)), current_topic()))
        return ""
    return show_more_buttons(tx) if kind == MORE else press(tx, data)


def _follow_language(tx: Tx, body: Json) -> None:
    code = body.get("from", {}).get("language_code", "").partition("-")[0].lower()
    if code and code != preferences.CLIENT_LANGUAGE.get(tx):
        preferences.CLIENT_LANGUAGE.set(tx, code)
