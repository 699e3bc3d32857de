"""Stores only the updates that come from the owner's private chat."""

import hashlib
import json
from collections.abc import Callable

from sqlalchemy.dialects.postgresql import insert

from bot.telegram.api import Json
from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Update
from hq_core.records.chat.owner import pair


def store_updates(
    tx: Tx, updates: list[Json], owner: int | None, without_secrets: Callable[[Json], Json | None]
) -> None:
    """An update that Telegram delivers twice is stored once."""
    rows = []
    for raw in updates:
        if (sender := _private_sender(raw)) is None:
            continue
        command, _, code = raw.get("message", {}).get("text", "").partition(" ")
        if owner is None and command == "/start" and pair(tx, code, sender):
            owner = sender
        if sender == owner and (safe := without_secrets(raw)):
            digest = hashlib.sha256(json.dumps(safe, sort_keys=True).encode()).hexdigest()
            message_id = message_in(safe).get("message_id")
            rows.append({"digest": digest, "raw": safe, "at": tx.now, "message_id": message_id})
    if rows:
        tx.execute(insert(Update).on_conflict_do_nothing(), rows)


def body_of(raw: Json) -> Json:
    """An update holds its id and one object, whatever its kind."""
    return next((value for value in raw.values() if isinstance(value, dict)), {})


def message_in(raw: Json) -> Json:
    """The update's new or edited message. It is empty for any other kind of update."""
    return raw.get("message") or raw.get("edited_message") or {}


def _private_sender(raw: Json) -> int | None:
    body = body_of(raw)
    sender: int | None = (body.get("from") or body.get("user") or {}).get("id")
    chat = body.get("chat") or body.get("message", {}).get("chat") or {"id": sender}
    return sender if chat.get("id") == sender else None
