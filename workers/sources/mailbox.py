"""Finds the mail that has come since the last look."""

from collections.abc import Iterator
from datetime import date, timedelta

from pydantic import BaseModel

from hq_core.base.limits import MAIL_AT_ONCE
from hq_core.base.storage.named_secrets import require_secret, setting_of
from hq_core.model.sources import EventSource
from hq_core.records.sources.mailbox import Mailbox
from hq_core.rules.sources.polls import Found
from workers.base.job_context import JobContext
from workers.mail.folder import Folder, open_folder
from workers.sources.mail_events import event_for

# IMAP compares dates with no time zone.
SLACK = timedelta(days=1)
OLD_MARKS = 1000


class Cursor(BaseModel):
    validity: int
    uid: int  # the last mail that was dealt with
    began: date
    looked: date  # when the folder was last read to its end
    # After a change of UIDVALIDITY, mail up to this number may be old.
    renumbered: int = 0
    # The mail that was there at first, and that its dates alone do not show to be old.
    old: list[str]


def poll(context: JobContext, source: EventSource) -> Iterator[Found]:
    mailbox = Mailbox.of(source)
    password = require_secret(context.settings, setting_of(mailbox.secret))
    with context.db.read() as tx:
        today = tx.now.date()
    with open_folder(mailbox, password) as folder:
        cursor = Cursor(**source.cursor) if source.cursor else _at_the_end(folder, today)
        if cursor.validity != folder.validity:
            cursor.validity, cursor.uid, cursor.renumbered = folder.validity, 0, folder.last_uid
        waiting = _waiting(folder, cursor)
        for uid, heading in sorted(folder.headings(waiting[:MAIL_AT_ONCE]).items()):
            is_old = uid <= cursor.renumbered and heading.mark in cursor.old
            event = None if is_old else event_for(context, source, folder, uid, heading)
            cursor.uid = uid
            yield Found([event] if event else [], cursor.model_dump(mode="json"))
        if len(waiting) <= MAIL_AT_ONCE:
            cursor.uid, cursor.looked = max(cursor.uid, folder.last_uid), today
    if (last := cursor.model_dump(mode="json")) != source.cursor:
        yield Found([], last)


def _at_the_end(folder: Folder, today: date) -> Cursor:
    recent = folder.recent(date(1971, 1, 1), today - SLACK)[-OLD_MARKS:]
    old = [each.mark for each in folder.headings(recent).values()]
    return Cursor(validity=folder.validity, uid=folder.last_uid, began=today, looked=today, old=old)


def _waiting(folder: Folder, cursor: Cursor) -> list[int]:
    uids = folder.after(cursor.uid)
    if cursor.uid < cursor.renumbered:
        recent = set(folder.recent(cursor.looked - SLACK, cursor.began - SLACK))
        return [uid for uid in uids if uid in recent or uid > cursor.renumbered]
    return uids
