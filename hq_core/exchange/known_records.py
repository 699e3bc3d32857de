"""Which records HQ already has: from an earlier import, or as open work of another list."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import Text, cast, select

from hq_core.base.storage.database import Tx
from hq_core.exchange.records import PARENT, Note, Record, TaskList, same_title
from hq_core.exchange.report import Report
from hq_core.exchange.similar_titles import TitleIndex
from hq_core.model.exchange import Imported
from hq_core.model.tasks import CLOSED, State, Task, task_name


class MatchKind(Enum):
    NEW = auto()
    KNOWN = auto()
    JOINED = auto()  # its task came from another list, and now names both
    OWN = auto()  # exported from this very task


@dataclass(slots=True)
class Match:
    record: Record
    fate: MatchKind = MatchKind.NEW
    task_id: int = 0
    taken: str = "[]"  # `Imported.taken`, still as JSON


class _Held(NamedTuple):
    title: str
    state: State
    parent_id: int | None
    born: float


def match_records(tx: Tx, goal_id: int, found: TaskList, report: Report) -> list[Match]:
    """No two records of the list get the same task."""
    matches = [Match(record) for record in found.records]
    columns = select(Task.id, Task.title, Task.state, Task.parent_id, Task.created_at)
    tasks = {
        number: _Held(title, state, parent, created.timestamp())
        for number, title, state, parent, created in tx.execute(
            columns.filter_by(goal_id=goal_id).execution_options(yield_per=5000)
        )
    }
    if not tasks:
        return matches
    elsewhere = _recognise(tx, goal_id, found.location, matches, tasks)
    _match_duplicates(matches, tasks, elsewhere)
    for match in matches:
        if match.fate is not MatchKind.NEW:
            _note_differences(match, tasks[match.task_id], report)
    fresh = [
        m.record for m in matches if m.fate is MatchKind.NEW and m.record.state is State.BACKLOG
    ]
    claimed = {match.task_id for match in matches}
    others = ((n, t.title) for n, t in tasks.items() if t.state not in CLOSED and n not in claimed)
    titles = TitleIndex(others if fresh else ())
    for record in fresh:
        if near := titles.near(record.title):
            detail = f"{record.title[:200]} ~ {named(near[0])} {near[1][:200]}"
            report.notes.append(Note("a near match, kept apart", record.place, detail))
    return matches


def named(task_id: int) -> str:
    """Names a task for the report. A dry run's tasks have negative numbers, which do not last."""
    return task_name(task_id) if task_id > 0 else "(new)"


def _recognise(
    tx: Tx, goal_id: int, location: str, matches: Sequence[Match], tasks: dict[int, _Held]
) -> set[int]:
    """Returns the tasks that came only from other lists, and that no record has claimed."""
    by_key = {match.record.key: match for match in matches}
    by_mark: dict[str, list[tuple[str, int, str, bool]]] = defaultdict(list)
    listed: set[int] = set()
    here: set[int] = set()
    claimed: set[int] = set()
    rows = select(
        Imported.key,
        Imported.mark,
        Imported.task_id,
        cast(Imported.taken, Text),
        Imported.location == location,
    ).filter_by(goal_id=goal_id)
    for key, mark, task_id, taken, is_here in tx.execute(rows.execution_options(yield_per=5000)):
        (here if is_here else listed).add(task_id)
        if task_id not in tasks:  # it was moved to another goal since
            tasks[task_id] = _Held("", State.DONE, None, 0)
        if match := by_key.get(key):
            match.fate, match.task_id, match.taken = MatchKind.KNOWN, task_id, taken
            claimed.add(task_id)
        else:
            by_mark[mark].append((key, task_id, taken, is_here))
    for match in matches:
        record, own = match.record, tasks.get(match.record.own_task or 0)
        if own and record.created_at and own.born == record.created_at.timestamp():
            match.fate, match.task_id = MatchKind.OWN, record.own_task or 0
        while match.fate is MatchKind.NEW and by_mark.get(record.mark):
            key, task_id, taken, is_here = by_mark[record.mark].pop()
            if task_id not in claimed:
                match.fate, match.task_id, match.taken = MatchKind.JOINED, task_id, taken
                if is_here:
                    match.fate, record.key = MatchKind.KNOWN, key
        claimed.add(match.task_id)
    return listed - here - claimed


def _match_duplicates(
    matches: Sequence[Match], tasks: dict[int, _Held], candidates: set[int]
) -> None:
    """The same title under two different parents is different work."""
    twins: dict[str, dict[str, list[int]]] = {}
    for task_id in sorted(candidates, key=abs, reverse=True):
        if (task := tasks[task_id]).state not in CLOSED:
            above = tasks.get(task.parent_id or 0)
            under = twins.setdefault(same_title(task.title), {})
            under.setdefault(same_title(above.title) if above else "", []).append(task_id)
    titles = {match.record.ref: match.record.title for match in matches} if twins else {}
    for match in matches if twins else ():
        record = match.record
        if match.fate is not MatchKind.NEW or record.state is not State.BACKLOG:
            continue
        under = twins.get(same_title(record.title), {})
        parents = (titles.get(tie.target, "") for tie in record.ties if tie.kind == PARENT)
        parent = same_title(next(parents, ""))
        for choice in (parent, "" if parent else next(iter(under), "")):
            if choice in under:
                match.fate, match.task_id = MatchKind.JOINED, under[choice].pop()
                if not under[choice]:
                    del under[choice]
                break


def _note_differences(match: Match, task: _Held, report: Report) -> None:
    record, reason = match.record, None
    if match.fate is MatchKind.JOINED:
        reason = "the same work as a task from another list, which now names both"
    elif not task.title:
        return
    elif record.state in CLOSED and task.state not in CLOSED:
        reason = "closed in the list since; its task stays as it is"
    elif record.state not in CLOSED and task.state in CLOSED:
        reason = "open in the list, and its task is closed"
    elif task.state is State.BACKLOG and record.title != task.title:
        reason = "its title in the list is not its task's, which stays as it is"
    if reason:
        report.notes.append(Note(reason, record.place, f"{named(match.task_id)} {record.title}"))
