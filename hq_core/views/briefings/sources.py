"""What agents are told of the events behind their work. It stands outside the events' data."""

from hq_core.base.storage.database import Tx
from hq_core.base.texts import render
from hq_core.model.sources import EventSource
from hq_core.model.tasks import Origin, State, Task
from hq_core.model.team import Run
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.delivery.submissions import submission_of
from hq_core.records.sources.lookup import all_sources, events_of, source_of
from hq_core.records.tasks.graph import children_of, lineage_of
from hq_core.rules.sources.recurrence import merges_under

LISTED = 20


def for_tact(tx: Tx, tact: Run) -> str:
    if tact.source_id:
        return render("sources/tact.md", source=tx.get_one(EventSource, tact.source_id))
    own = [each for each in all_sources(tx) if each.goal_id == tact.goal_id]
    return render("sources/listed.md", sources=own) if own else ""


def for_item(tx: Tx, task: Task) -> str:
    if task.origin is not Origin.EVENT or not (events := events_of(tx, task, LISTED)):
        return ""
    own = [each for each in events if each.task_id == task.id]
    about = tx.get(Task, task.about_id) if task.about_id and task.state is State.INBOX else None
    tried = _what_was_tried(tx, task)
    return render("sources/item.md", task=task, events=own, about=about, tried=tried)


def for_role(tx: Tx, task: Task) -> str:
    if (source := source_of(tx, task)) is None:
        return ""
    return render("sources/role.md", source=source, tried=_what_was_tried(tx, task))


def _what_was_tried(tx: Tx, task: Task) -> str:
    """For a key that came again: each merged fix that did not stop it, the last one first."""
    item = lineage_of(tx, task)[0]
    fixes: list[Task] = []
    while len(fixes) < LISTED and _came_again(tx, item) and item.about_id:
        fixes.append(item := tx.get_one(Task, item.about_id))
    shown = [
        (work, submission, owner_time(tx, work.moved_at))
        for fix in fixes
        for work in (fix, *children_of(tx, fix))
        if (submission := submission_of(tx, work)) and merges_under(tx, work)
    ]
    return render("sources/tried.md", fixes=shown) if shown else ""


def _came_again(tx: Tx, item: Task) -> bool:
    return any(each.turn and each.task_id == item.id for each in events_of(tx, item, LISTED))
