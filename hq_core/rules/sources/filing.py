"""The one way in for an outside event. It is filed once, as an inbox item that is data."""

import hashlib
from collections.abc import Iterable
from datetime import timedelta
from pathlib import PurePosixPath

from sqlalchemy import bindparam, select

from hq_core.base.errors import Refused
from hq_core.base.limits import (
    EVENT_CHARACTERS,
    EVENT_FILE_BYTES,
    EVENT_FILES,
    EVENT_KEY_CHARACTERS,
    MIB,
    TITLE_CHARACTERS,
)
from hq_core.base.plain_text import clipped, one_line
from hq_core.base.storage.blobs import store_blob
from hq_core.base.storage.database import CHANGED, Database, Tx
from hq_core.model.actors import HQ
from hq_core.model.goals import Goal
from hq_core.model.sources import EventSource, OutsideEvent
from hq_core.model.tasks import Origin, Task
from hq_core.records.routines.away import hold_if_away
from hq_core.records.sources.kinds import NewEvent
from hq_core.records.sources.lookup import find_source
from hq_core.records.tasks.records import draft_task, file_drafts
from hq_core.rules.inbox.attachments import safe_name
from hq_core.rules.sources.recurrence import fix_to_reopen, work_on
from hq_core.rules.sources.storms import join_storm, storm_for

# A new item waits this long, so that a storm is known for one before a tact is paid for.
SETTLING = timedelta(seconds=2)
_OWN = select(OutsideEvent).filter_by(source_id=bindparam("source")).limit(1)
_LAST_WITH_KEY = _OWN.filter_by(key=bindparam("key")).order_by(OutsideEvent.turn.desc())
_LAST_IN_THREAD = _OWN.filter_by(thread=bindparam("thread")).order_by(OutsideEvent.id.desc())


def send_event(tx: Tx, name: str, event: NewEvent) -> Task | None:
    """For a sender that waits for the answer, and so can be told to come back later."""
    source = find_source(tx, name)
    if source.paused:
        raise Refused(f"{source.name} is paused: `hq source resume {source.name}` ends that.")
    if (goal := tx.get_one(Goal, source.goal_id)).archived:
        raise Refused(f"{source.name} belongs to {goal.name}, which is archived.")
    return file_event(tx, source, event)


def file_event(tx: Tx, source: EventSource, event: NewEvent) -> Task | None:
    """Returns the item that holds the event, or None if its key is known and was only counted."""
    key, thread = _indexable(event.key), event.thread and _indexable(event.thread)
    own, about = {"source": source.id}, None
    if known := tx.scalar(_LAST_WITH_KEY, own | {"key": key}):
        if not (event.may_recur and (about := fix_to_reopen(tx, known))):
            known.count, known.last_at = known.count + 1, tx.now
            return None
    elif thread and (earlier := tx.scalar(_LAST_IN_THREAD, own | {"thread": thread})):
        about = work_on(tx, earlier)
    text = clipped(event.text, EVENT_CHARACTERS)
    title = event.title.strip() or text.strip().partition("\n")[0] or ", ".join(event.files)
    title = one_line(title, TITLE_CHARACTERS) or source.name
    storm = storm_for(tx, source)
    item = storm or _file_item(tx, source, title, text, about)
    tx.add(
        OutsideEvent(
            source_id=source.id,
            key=key,
            turn=known.turn + 1 if known else 0,
            thread=thread or None,
            task_id=item.id,
            in_storm=storm is not None,
            title=title,
            text=text,
            files=dict(event.files),
            reply=dict(event.reply),
            count=1,
            at=tx.now,
            last_at=tx.now,
        )
    )
    if storm:
        join_storm(tx, source, storm)
    return item


def store_files(db: Database, files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """Stores an event's files before it is filed, so that they hold up no other write."""
    stored: dict[str, str] = {}
    for number, (given, content) in enumerate(files, 1):
        if number > EVENT_FILES:
            raise Refused(f"An event has at most {EVENT_FILES} files.")
        path = PurePosixPath(safe_name(given))
        if len(content) > EVENT_FILE_BYTES:
            raise Refused(f"{path} is over {EVENT_FILE_BYTES // MIB} MiB: send a smaller file.")
        while path.name in stored:
            path = path.with_stem(f"{path.stem}-{number}")
        with db.write_unlocked() as tx:
            stored[path.name] = store_blob(tx, content)
    return stored


def _file_item(tx: Tx, source: EventSource, title: str, text: str, about: Task | None) -> Task:
    item = draft_task(tx, source.goal_id, Origin.EVENT, title)
    item.body, item.source_id, item.not_before = text, source.id, tx.now + SETTLING
    if about and about.goal_id == source.goal_id:
        item.about_id = about.id
    file_drafts(tx, HQ, [item])
    hold_if_away(tx, item)
    tx.notify(CHANGED)  # only here, so that a storm does not keep the dispatcher busy
    return item


def _indexable(key: str) -> str:
    """An index takes no long value, so a long key ends in a digest of the whole."""
    if len(key) <= EVENT_KEY_CHARACTERS:
        return key
    digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return key[: EVENT_KEY_CHARACTERS - len(digest)] + digest
