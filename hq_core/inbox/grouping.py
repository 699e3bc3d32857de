"""Which messages are parts of one request. Telegram's clock decides, so a backlog groups alike."""

from datetime import timedelta

from sqlalchemy import exists, select

from hq_core.inbox.incoming import Incoming
from hq_core.inbox.tables import Kind, Words
from hq_core.storage.database import Tx

TOGETHER = timedelta(seconds=1)
# A client splits a paste at a break of its choice, in the second half of 4,096 UTF-16 units.
SPLIT_UNITS = 2000

_LAST = select(Words).where(Words.sent_at.is_not(None)).order_by(Words.id.desc()).limit(1)


def part_before(tx: Tx, new: Incoming) -> Words | None:
    """The message that this one continues, if it does."""
    if (last := tx.scalar(_LAST)) is None or last.topic_id != new.topic_id:
        return None
    if new.album and new.album == last.album:
        return last
    if last.sent_at is None or abs(new.sent_at - last.sent_at) > TOGETHER:
        return None
    if new.source or (_is_cut_short(last) and new.kind is Kind.WORDS and not new.files):
        return last
    if last.source and new.reply_to is None:
        # Forwards take one comment. A second one is the next request.
        commented = exists().where(Words.task_id == last.task_id, Words.source == "")
        return None if tx.scalar(select(commented)) else last
    return None


def expects_more(words: Words) -> bool:
    return bool(words.album or words.source) or _is_cut_short(words)


def _is_cut_short(words: Words) -> bool:
    units = len(words.text.encode("utf-16-le", "surrogatepass")) // 2
    return words.kind is Kind.WORDS and units >= SPLIT_UNITS
