"""The unfinished part of the dependency graph, cut to a size that a person can read."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from sqlalchemy import case, literal_column, select, text

from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.lanes import LANE, Lane
from hq_core.model.tasks import CLOSED, Edge, State, Task, task_name
from hq_core.views.board.view import needs_owner, tasks_in

NODES = 24
STEPS = 4
NEAREST = 200
SHOWN_FIRST = (Lane.OWNER, Lane.WORKING, Lane.BLOCKED, Lane.READY, Lane.BACKLOG)


def _limited_neighbours(column: str, table: str, key: str) -> str:
    """One task can have any number of neighbours. Where one has most of them, Postgres would scan
    the table for each of the others: an ordered range keeps it to the index."""
    within = f"{key} BETWEEN seen.id AND seen.id"
    return f"(SELECT {column} FROM {table} WHERE {within} ORDER BY {key} LIMIT {NEAREST})"


_NEIGHBOURS = text(f"""
    SELECT near.id FROM unnest(CAST(:ids AS bigint[])) AS seen(id), LATERAL (
        SELECT parent_id AS id FROM tasks WHERE id = seen.id
        UNION ALL {_limited_neighbours("blocker_id", "edges", "task_id")}
        UNION ALL {_limited_neighbours("id", "tasks", "parent_id")}
        UNION ALL {_limited_neighbours("task_id", "edges", "blocker_id")}
    ) AS near, LATERAL (SELECT state FROM tasks WHERE id = near.id OFFSET 0) AS its
    WHERE (:closed OR its.state NOT IN ('done', 'cancelled')) AND near.id <> ALL(:known)
    LIMIT :most
""")


@dataclass(frozen=True)
class Node:
    id: str
    title: str
    lane: Lane
    waits_for: list[int]  # places in the graph, all before its own
    is_cancelled: bool = False


def graph_of(tx: Tx, goal: Goal, most: int = NODES, around: Task | None = None) -> list[Node]:
    """Each task comes after all that it waits for, and tasks that are joined stand together.

    Around a closed task the closed ones are shown too, as the reader is looking back.
    """
    closed = around is not None and around.state in CLOSED
    ids = _with_neighbours(tx, [around.id], most, closed) if around else _chosen(tx, goal, most)
    lane = case(
        (Task.state.in_(CLOSED), Lane.DONE.value),
        (needs_owner(goal), Lane.OWNER.value),
        else_=literal_column(LANE),
    )
    shown = select(Task.id, Task.title, Task.parent_id, Task.state, lane.label("lane"))
    tasks = {row.id: row for row in tx.execute(shown.where(Task.id.in_(ids)))}
    awaited: dict[int, set[int]] = {each: set() for each in ids if each in tasks}
    among = select(Edge.task_id, Edge.blocker_id)
    edges = tx.execute(among.where(Edge.task_id.in_(tasks), Edge.blocker_id.in_(tasks)))
    for waiter, other in chain(edges, ((row.parent_id, row.id) for row in tasks.values())):
        if waiter in awaited:
            awaited[waiter].add(other)
    order = _in_order(awaited)
    return [
        Node(
            task_name(each),
            tasks[each].title,
            Lane(tasks[each].lane),
            sorted(map(order.index, awaited[each])),
            tasks[each].state is State.CANCELLED,
        )
        for each in order
    ]


def _chosen(tx: Tx, goal: Goal, most: int) -> list[int]:
    """Picks the tasks to draw: the heads of the lanes, their neighbours, then more of the lanes."""
    lanes = [
        tx.scalars(tasks_in(goal, lane).with_only_columns(Task.id).limit(most)).all()
        for lane in SHOWN_FIRST
    ]
    heads = [each for each in chain(*zip_longest(*lanes[:-1]), lanes[-1]) if each]
    return list(dict.fromkeys([*_with_neighbours(tx, heads[: most // 3], most), *heads]))[:most]


def _with_neighbours(tx: Tx, seeds: list[int], most: int, closed: bool = False) -> list[int]:
    known, newest = list(seeds), seeds
    for _ in range(STEPS):
        if not newest or len(known) >= most:
            break
        values = {"ids": newest, "known": known, "most": most - len(known), "closed": closed}
        newest = list(dict.fromkeys(tx.scalars(_NEIGHBOURS, values)))
        known += newest
    return known


def _in_order(awaited: dict[int, set[int]]) -> list[int]:
    joined = {each: {each} for each in awaited}
    for waiter, others in awaited.items():
        group = joined[waiter].union(*(joined[other] for other in others))
        joined.update(dict.fromkeys(group, group))
    order: list[int] = []

    def place(each: int) -> None:
        if each not in order:
            for other in sorted(awaited[each]):
                place(other)
            order.append(each)

    last = awaited.keys() - set().union(*awaited.values())
    for each in sorted(awaited, key=lambda each: len(joined[each]) == 1):
        for end in sorted(joined[each] & last):
            place(end)
    return order
