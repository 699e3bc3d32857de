"""Polls a watch. Its cursor holds a digest of each item of the last result."""

import asyncio
import hashlib
from collections.abc import Iterator

from hq_core.base.errors import Refused, Unavailable
from hq_core.base.limits import WATCH_ITEMS
from hq_core.base.plain_text import ending, one_line
from hq_core.model.actions import Kind
from hq_core.model.sources import EventSource
from hq_core.records.actions.catalogue import definition_of, find_command
from hq_core.records.actions.definition import POSTGRES
from hq_core.records.sources.kinds import NewEvent
from hq_core.records.sources.watch import Watch
from hq_core.rules.sources.polls import Found
from workers.actions.runner import Runner
from workers.base.job_context import JobContext
from workers.sources.watch_items import Item, items_in

# Each batch holds the write lock, which the owner's words need too.
BATCH = 20
REASON_CHARACTERS = 200


def poll_watch(context: JobContext, source: EventSource) -> Iterator[Found]:
    watch = Watch.of(source)
    items = _look_up(context, watch) if watch.lookup else _call(context, watch)
    if len(items) > WATCH_ITEMS:
        raise Refused(f"The result has over {WATCH_ITEMS:,} items: make it ask for fewer.")
    now = {_digest(item): item for item in items}
    before = set(source.cursor.get("seen", () if watch.existing else now))
    new = [item for digest, item in now.items() if digest not in before]
    for start in range(0, len(new), BATCH):
        batch = new[start : start + BATCH]
        events = [NewEvent(each.key, each.text, each.title, may_recur=True) for each in batch]
        yield Found(events, source.cursor)
    yield Found([], {"seen": sorted(now)})


def _digest(item: Item) -> str:
    return hashlib.sha256(repr((item.key, item.version)).encode()).hexdigest()[:16]


def _look_up(context: JobContext, watch: Watch) -> list[Item]:
    with context.db.read() as tx:
        definition = definition_of(find_command(tx, Kind.LOOKUP, watch.lookup))
    done = Runner(context.settings, definition, context.scratch).look_up(watch.lookup_arguments)
    if done.exit_code:
        said = one_line(ending((done.errors or done.text).strip(), REASON_CHARACTERS))
        raise Unavailable(f"{watch.lookup} exited with {done.exit_code}: {said}")
    return items_in(watch, done.text, is_csv=definition.words[0] == POSTGRES)


def _call(context: JobContext, watch: Watch) -> list[Item]:
    from workers.mcp.servers import call_reading_tool

    server, _, tool = watch.tool.partition(".")
    call = call_reading_tool(context.db, context.settings, server, tool, watch.arguments)
    if (answer := asyncio.run(call)).failed:
        raise Unavailable(f"{watch.tool} failed: {one_line(answer.text, REASON_CHARACTERS)}")
    return items_in(watch, answer.text)
