"""Which messages are parts of one request. Telegram's clock decides, so a backlog groups alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import exists, select

from hq_core.base.limits import COMMENT_WAIT
from hq_core.base.storage.database import Tx
from hq_core.model.inbox import Kind, Words
from hq_core.records.inbox.incoming import Incoming

TOGETHER = timedelta(seconds=1)
# A client splits a paste at a break of its choice, in the second half of 4,096 UTF-16 units.
SPLIT_UNITS = 2000

_LAST = select(Words).where(Words.sent_at.is_not(None)).order_by(Words.id.desc()).limit(1)


@dataclass
class Request:
    """`before` is the part that was filed earlier, if these go on from one."""

    before: Words | None = None
    is_commented: bool = False  # in what was filed earlier
    messages: list[Incoming] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)

    @property
    def comment(self) -> str:
        """A forward is data, so what it says is left out."""
        return "\n".join(each.text for each in self.words if not each.source)

    @property
    def is_bare(self) -> bool:
        """Whether it is only forwards so far, with no word of the owner's."""
        return not self.is_commented and all(each.source for each in self.messages)

    def add(self, message: Incoming) -> None:
        words, last = message.as_words(), self._last
        words.quote = "" if last and words.quote == last.quote else words.quote
        self.messages.append(message)
        self.words.append(words)

    def takes(self, new: Incoming) -> bool:
        if (last := self._last) is None or last.topic_id != new.topic_id:
            return False
        if new.album and new.album == last.album:
            return True
        gap = COMMENT_WAIT if self.is_bare else TOGETHER
        if last.sent_at is None or abs(new.sent_at - last.sent_at) > gap:
            return False
        if new.source or (_is_cut_short(last) and new.kind is Kind.WORDS and not new.files):
            return True
        # Forwards take one comment. A second one is the next request.
        return self.is_bare and new.reply_to is None

    @property
    def _last(self) -> Words | None:
        return self.words[-1] if self.words else self.before


def last_request(tx: Tx) -> Request:
    """The latest request, which a new message may continue."""
    if (last := tx.scalar(_LAST)) is None or not last.source:
        return Request(last, is_commented=True)
    return Request(last, is_commented=has_comment(tx, last.task_id))


def has_comment(tx: Tx, task_id: int) -> bool:
    return bool(tx.scalar(select(exists().where(Words.task_id == task_id, Words.source == ""))))


def requests_in(tx: Tx, messages: Sequence[Incoming]) -> list[Request]:
    requests = [last_request(tx)]
    for message in messages:
        if not requests[-1].takes(message):
            requests.append(Request())
        requests[-1].add(message)
    return [request for request in requests if request.messages]


def expects_more(words: Words) -> bool:
    return bool(words.album or words.source) or _is_cut_short(words)


def _is_cut_short(words: Words) -> bool:
    units = len(words.text.encode("utf-16-le", "surrogatepass")) // 2
    return words.kind is Kind.WORDS and units >= SPLIT_UNITS
