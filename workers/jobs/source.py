"""Polls one source for new events."""

from collections.abc import Callable, Iterator

from hq_core.model.sources import EventSource
from hq_core.records.sources.issues import Issues
from hq_core.records.sources.kinds import SourceKind
from hq_core.records.sources.mailbox import Mailbox
from hq_core.records.sources.watch import Watch
from hq_core.rules.sources.polls import Found, finish_poll, record_found
from hq_core.wiring.sources import kind_of
from workers.base.job_context import JobContext
from workers.sources import issues, mailbox
from workers.sources.watch import poll_watch

# A poller reads on from `source.cursor`, which is empty at first. What it yields is filed at once,
# and an error that it raises is the reason that the owner is told.
Poller = Callable[[JobContext, EventSource], Iterator[Found]]
POLLERS: dict[type[SourceKind], Poller] = {
    Mailbox: mailbox.poll,
    Issues: issues.poll,
    Watch: poll_watch,
}


def run(context: JobContext) -> None:
    with context.db.read() as tx:
        source = tx.get_one(EventSource, context.job.subject_id)
    kind = kind_of(source)
    pause, is_whole = kind.pause(), True
    for found in POLLERS[type(kind)](context, source) if pause else ():
        with context.write(wake=False) as tx:
            is_whole = record_found(tx, source, found) and not context.leaving.is_set()
        if not is_whole:
            break
    with context.finish() as tx:
        if pause and is_whole:
            finish_poll(tx, tx.get_one(EventSource, source.id), pause)
