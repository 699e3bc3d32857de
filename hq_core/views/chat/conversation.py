"""The conversation as the producer reads it: whole messages, as many as fit a page."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from hq_core.base.limits import CONVERSATION_BYTES, CONVERSATION_MESSAGE_BYTES
from hq_core.base.storage.database import Tx
from hq_core.base.texts import as_data, render
from hq_core.model.team import Run
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.inbox.chat_log import Received, Sent, chat_log
from hq_core.views.veil import veil

# More than a page can hold, even of the shortest messages.
READ_AT_ONCE = CONVERSATION_BYTES // 40


def conversation_page(
    tx: Tx, tact: Run, in_hand: Sequence[int], *, skip: int = 0, words: str = ""
) -> str:
    """The page that ends `skip` messages ago. It is empty if there is no such message.

    The items `in_hand` are shown elsewhere, so only their place in the order is marked.
    """
    log = chat_log(tx, tact.goal_id, skip + READ_AT_ONCE, words=words, in_hand=in_hand)[skip:]
    shown: list[str] = []
    now, room, read = owner_time(tx), CONVERSATION_BYTES, 0
    for entry in log:
        is_in_hand = entry.task_id in in_hand
        if not is_in_hand or (shown and isinstance(entry, Received)):
            text = _entry_text(_veiled(tx, tact, entry), now, is_in_hand=is_in_hand)
            room -= len(text.encode()) + 1
            if room < 0 and shown:
                break
            shown.append(text)
        read += 1
    if not shown:
        return ""
    earlier = skip + read if read < len(log) else None
    return render("chat/page.md", entries=shown[::-1], earlier=earlier, words=words)


def _veiled(tx: Tx, tact: Run, entry: Received | Sent) -> Received | Sent:
    if (shown := veil(tx, tact, entry.task_id)) is None:
        return entry
    if isinstance(entry, Received):
        return replace(entry, quote="")
    return replace(entry, text=shown, file=None, buttons=())


def _entry_text(entry: Received | Sent, now: datetime, *, is_in_hand: bool) -> str:
    def stamp(at: datetime) -> str:
        local = at.astimezone(now.tzinfo)
        return f"{local:%H:%M}" if local.date() == now.date() else f"{local:%Y-%m-%d %H:%M}"

    kind, whole = ("sent", entry.text) if isinstance(entry, Sent) else ("received", entry.part.text)
    content = as_data(whole[: CONVERSATION_MESSAGE_BYTES + 1]).encode()
    return render(
        f"chat/{kind}.md",
        entry=entry,
        stamp=stamp,
        text=content[:CONVERSATION_MESSAGE_BYTES].decode(errors="ignore"),
        is_cut=len(content) > CONVERSATION_MESSAGE_BYTES,
        is_in_hand=is_in_hand,
    )
