"""Once a day, with no model: what waits for the owner, what was done, and what it cost."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import func, select

from hq_core.base.plain_text import one_line
from hq_core.base.storage import preferences
from hq_core.base.storage.database import Tx
from hq_core.model.tasks import Origin, State, Task, task_name
from hq_core.records.budgets.spending import cost_in_words, spent_since
from hq_core.records.chat.language import phrase
from hq_core.records.chat.outbox import say
from hq_core.records.chat.settings import digest_time
from hq_core.records.chat.time_zone import owner_time
from hq_core.views.board.needs_owner import all_that_waits
from hq_core.views.board.report import waiting_lines
from hq_core.views.sources import digest_lines

LISTED = 5
WAITING_LISTED = 10
TITLE_CHARACTERS = 60
UNDER_WAY = (State.OPEN, State.WORKING, State.REVIEW)


def digest_if_due(tx: Tx) -> None:
    if (since := preferences.DIGEST_MADE_AT.get(tx)) is None:
        preferences.DIGEST_MADE_AT.set(tx, tx.now)
        return
    if (at := digest_time(tx)) is None:
        return
    now = owner_time(tx)
    due = datetime.combine(now.date() - timedelta(days=now.time() < at), at, now.tzinfo)
    if since < due:
        preferences.DIGEST_MADE_AT.set(tx, tx.now)
        if text := digest_since(tx, since):
            say(tx, text, loud=False)


def digest_since(tx: Tx, since: datetime) -> str:
    """Empty when nothing came, was done or was spent, and nothing waits for the owner."""
    is_specified_here = Task.specified_at.is_not(None) & (Task.origin != Origin.IMPORT)
    work = is_specified_here | Task.submission_id.is_not(None)
    done = select(Task.id, Task.title).where(Task.state == State.DONE, Task.moved_at > since, work)
    titles = [f"{task_name(key)} {title}" for key, title in tx.execute(done.order_by(Task.id))]
    waiting = all_that_waits(tx, WAITING_LISTED)
    spent = spent_since(tx, since)
    events = digest_lines(tx, since)
    if not (titles or events or waiting.count or any(spent)):
        return ""
    lines = [phrase(tx, "digest")]
    if waiting.count:
        lines.append(phrase(tx, "digest-waiting", count=waiting.count))
        lines += waiting_lines(tx, waiting, TITLE_CHARACTERS, "• ")
    lines += [*_done_lines(tx, titles), *events]
    if count := tx.scalar(select(func.count()).where(Task.state.in_(UNDER_WAY))):
        lines.append(phrase(tx, "digest-under-way", count=count))
    return "\n".join([*lines, phrase(tx, "digest-cost", usd=cost_in_words(tx, *spent))])


def _done_lines(tx: Tx, items: Sequence[str]) -> list[str]:
    if not items:
        return []
    lines = [phrase(tx, "digest-done", count=len(items))]
    lines += [f"• {one_line(item, 80)}" for item in items[:LISTED]]
    if len(items) > LISTED:
        lines.append(phrase(tx, "digest-more", count=len(items) - LISTED))
    return lines
