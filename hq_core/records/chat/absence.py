"""Telegram keeps an update for a day. After longer away, HQ says what may be lost."""

from datetime import timedelta

from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.time_zone import owner_time

KEPT = timedelta(hours=24)


def note_listening(tx: Tx) -> None:
    last = preferences.LISTENED_AT.get(tx) or tx.now
    preferences.LISTENED_AT.set(tx, tx.now)
    if tx.now - last > KEPT:
        start, end = (f"{owner_time(tx, at):%Y-%m-%d %H:%M}" for at in (last, tx.now - KEPT))
        say(tx, phrase(tx, "was-away", start=start, end=end))
