"""The board, search and each page at 100,000 tasks, on graphs of several shapes.

A figure is the median of five, after one that warms up. Commands are timed from the handler to the
committed reply, and pages through the whole web application, so neither includes the network.
"""

import random
import time
from collections.abc import Callable
from contextlib import closing

from sqlalchemy import text

from benchmarks.rig import fresh_database, median_ms
from bot.commands import all_commands
from hq_core.views.board.search_index import index_batch
from tests.board import shop
from tests.board.conftest import ADMIN, app_of
from tests.scene import Scene

TASKS = 100_000
HUB = 1_000  # the first of them
# A task's state and parent by its id `n`, and the edges as (task, blocker).
SHAPES = {
    "months of work": (
        "CASE WHEN n % 50 > 4 THEN 'done' WHEN n % 50 > 2 THEN 'backlog' ELSE 'open' END",
        "CASE WHEN n % 20 > 0 THEN n - n % 20 END",
        "SELECT n, n - 51 FROM numbers WHERE n > :hub + 51 AND n % 20 > 0 AND n % 20 <> 11",
    ),
    "one chain": ("'open'", "NULL", "SELECT n, n + 1 FROM numbers WHERE n < :last"),
    "all block one": ("'open'", "NULL", "SELECT :hub, n FROM numbers WHERE n > :hub"),
    "one blocks all": ("'open'", "NULL", "SELECT n, :hub FROM numbers WHERE n > :hub"),
    "one parent": ("'open'", "NULLIF(:hub, n)", "SELECT n, n FROM numbers WHERE false"),
}
SEARCHES = {
    "common English": "payments",
    "common Russian": "доставкой",
    "rare Russian": "самоваров",
    "two that never meet": "payments доставка",
    "only in old tasks": "legacy",
}
FILL = """
    WITH numbers AS (SELECT generate_series(CAST(:hub AS int), :last) AS n),
    prose AS MATERIALIZED (
        SELECT at, substr(:prose, at * 5 + 1, 250) AS words FROM generate_series(0, 1998) AS at
    )
    INSERT INTO tasks (id, goal_id, state, parent_id, origin, title, role, outcome, boundaries,
        sources, deliverable, done_when, specified_at, created_at, moved_at, unmet)
    SELECT n, 1, {state}, CAST({parent} AS bigint), 'producer', left(words, 40),
        CASE WHEN n > :hub OR {has_role} THEN 'coder' END, words,
        CASE WHEN n % 2 = 0 THEN 'payment' ELSE 'доставка' END,
        CASE WHEN n % 9001 = 0 THEN 'самовар' WHEN n < :last / 2 THEN 'legacy' ELSE '' END,
        'A commit.', 'The check passes.', now(), now(), now() - n * interval '1 s',
        coalesce(unmet, 0)
    FROM numbers JOIN prose ON at = n % 1999 LEFT JOIN (
        SELECT waiter, count(*) AS unmet FROM ({edges}) AS edges(waiter, n)
        WHERE {state} <> 'done' GROUP BY 1
    ) AS waits ON waiter = n ORDER BY n;
    WITH numbers AS (SELECT generate_series(CAST(:hub AS int), :last) AS n)
    INSERT INTO edges {edges}
"""
RUNS = """
    INSERT INTO runs (goal_id, task_id, round, role, number, role_version, model, state, reason,
        left_trace, tokens, usd, hired_at, ended_at)
    SELECT 1, id, 0, 'coder', id, 1, 'model', 'submitted', '', true, 0, 0, now(), now()
    FROM tasks WHERE id >= :hub AND state = 'done'
"""


def fill(scene: Scene, shape: str) -> None:
    chance = random.Random(1)
    prose = " ".join(
        "".join(chance.choices(chance.choice(["abcdeilmnorstu", "авдеиклмнорсту"]), k=6))
        for _ in range(1_500)
    )
    state, parent, edges = SHAPES[shape]
    filling = FILL.format(state=state, parent=parent, edges=edges, has_role=parent == "NULL")
    shop.play(scene)
    with scene.db.write_unlocked() as tx:
        tx.execute(text("SET LOCAL hq.graph_checked = on"))
        for statement in (*filling.split(";"), RUNS, "ANALYZE"):
            tx.execute(text(statement), {"hub": HUB, "last": HUB + TASKS - 1, "prose": prose})


def uses(scene: Scene, *, with_search: bool) -> dict[str, Callable[[], object]]:
    client, commands = app_of(scene).test_client(), all_commands()

    def page(path: str) -> Callable[[], object]:
        def get() -> None:
            assert client.get(path, auth=ADMIN).status_code == 200, path

        return get

    def typed(name: str, argument: str) -> Callable[[], object]:
        def run() -> None:
            with scene.db.write() as tx:
                commands[name].run(tx, argument)

        return run

    paths = ("/", "/lanes/blocked", "/graph", f"/tasks/T{HUB}", "/tasks/T5", "/runs", "/costs")
    paths += ("/?goal=*", "/costs?goal=*", "/runs?goal=*", "/lanes/owner", "/runs/coder-6")
    paths += (f"/graph?around=T{HUB + 5}", "/queues/0/data/queues.json")
    paths += ("/queues/0/data/jobs/incarnations/queued/20/asc/1.json",)
    paths += ("/find?q=ошибка+доставки", "/find?q=payments") if with_search else ()
    found = {
        "/board": typed("board", ""),
        "/task": lambda: commands["task"].run(scene.db, f"T{HUB}"),
    }
    found |= {f"page {path}": page(path) for path in paths}
    for name, words in SEARCHES.items() if with_search else ():
        found[f"/find, {name}"] = lambda words=words: commands["find"].run(scene.db, words)
    return found


def warm_ms(use: Callable[[], object]) -> float:
    use()
    return median_ms(use, 5)


def measure() -> dict[str, float]:
    figures: dict[str, float] = {}
    for shape in SHAPES:
        with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
            fill(scene, shape)
            if with_search := not figures:
                start = time.perf_counter()
                with scene.db.write_unlocked() as tx:
                    while index_batch(tx):
                        pass
                figures["indexing 100,000 tasks for search, s"] = time.perf_counter() - start
            for name, use in uses(scene, with_search=with_search).items():
                figures[f"{name} ({shape}), ms"] = warm_ms(use)
    return figures
