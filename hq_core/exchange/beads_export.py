"""A goal's tasks as beads issues."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import InstrumentedAttribute

from hq_core.base.storage.database import Tx
from hq_core.exchange.records import BLOCKING, BLOCKS, PARENT
from hq_core.model.exchange import Imported, Link
from hq_core.model.inbox import Words
from hq_core.model.tasks import CLOSED, PARTS, Comment, Edge, State, Task

STATUSES = {
    **dict.fromkeys((State.INBOX, State.BACKLOG, State.OPEN), "open"),
    **dict.fromkeys((State.WORKING, State.REVIEW, State.ACCEPTED), "in_progress"),
    **dict.fromkeys(CLOSED, "closed"),
}
PAGE = 2000

Rows = dict[int, list[Row[*tuple[Any, ...]]]]


def beads_issues(tx: Tx, goal_id: int) -> Iterator[dict[str, Any]]:
    ids = _ids(tx, goal_id)
    numbers = list(ids)
    for start in range(0, len(numbers), PAGE):
        first, last = numbers[start], numbers[start : start + PAGE][-1]
        words, comments, blockers, links = (
            _by_task(tx, columns[0].between(first, last), *columns)
            for columns in (
                (Words.task_id, Words.id, Words.text),
                (Comment.task_id, Comment.id, Comment.author, Comment.text, Comment.at),
                (Edge.task_id, Edge.blocker_id),
                (Link.task_id, Link.other_id, Link.kind),
            )
        )
        in_page = (Imported.goal_id == goal_id) & Imported.task_id.between(first, last)
        sources = _by_task(tx, in_page, Imported.task_id, Imported.location, Imported.extras)
        for task in tx.execute(
            select(Task.__table__).where(Task.id.between(first, last)).order_by(Task.id)
        ):
            if (name := ids.get(task.id)) is None:
                continue
            issue = {"id": name, "title": task.title, "issue_type": "task"}
            for source in sources[task.id]:
                issue |= source.extras
            yield (issue | _fields(task, [row.text for row in words[task.id]])) | {
                "id": name,
                "hq_sources": [source.location for source in sources[task.id]],
                "dependencies": [
                    {"issue_id": name, "depends_on_id": ids[other], "type": kind}
                    for other, kind in _edges(task.parent_id, blockers[task.id], links[task.id])
                    if other in ids
                ],
                "comments": [
                    {"id": said.id, "issue_id": name, "author": said.author, "text": said.text}
                    | {"created_at": said.at}
                    for said in comments[task.id]
                ],
            }


def _ids(tx: Tx, goal_id: int) -> dict[int, str]:
    """A task that came from beads keeps its id there, unless an older task has it."""
    given = select(Imported.task_id, Imported.extras["id"].as_string()).filter_by(goal_id=goal_id)
    theirs = {task: name for task, name in tx.execute(given.order_by(Imported.location)) if name}
    ids: dict[int, str] = {}
    used: set[str] = set()
    for task in tx.scalars(select(Task.id).filter_by(goal_id=goal_id).order_by(Task.id)):
        name = theirs.get(task) or f"hq-{task}"
        while name in used:
            name = f"{name}t{task}"
        used.add(name)
        ids[task] = name
    return ids


def _by_task(tx: Tx, which: ColumnElement[bool], *columns: InstrumentedAttribute[Any]) -> Rows:
    rows: Rows = defaultdict(list)
    for row in tx.execute(select(*columns).where(which).order_by(*columns[:2])):
        rows[row[0]].append(row)
    return rows


def _fields(task: Row[Any], words: list[str]) -> dict[str, Any]:
    parts = [
        f"{part.replace('_', ' ').capitalize()}:\n{text}"
        for part in (PARTS if task.specified_at else ())
        if (text := getattr(task, part))
    ]
    return {
        "title": task.title if task.title.strip() else "(no title)",
        "description": "\n\n".join(filter(None, [*words, task.body, *parts])),
        "status": STATUSES[task.state],
        "priority": task.priority,
        "created_at": task.created_at,
        "updated_at": task.moved_at,
        **({"closed_at": task.moved_at} if task.state in CLOSED else {}),
        "hq_task": task.id,
        "hq_state": task.state,
    }


def _edges(parent: int | None, blockers: list[Any], links: list[Any]) -> list[tuple[int, str]]:
    """The parent first, as the first parent is the one that an import keeps."""
    edges = [(parent, PARENT)] if parent else []
    named = {link.other_id for link in links if link.kind in BLOCKING}
    edges += [(edge.blocker_id, BLOCKS) for edge in blockers if edge.blocker_id not in named]
    return edges + [(link.other_id, link.kind) for link in links]
