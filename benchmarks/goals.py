"""What goals, routines and blind spots cost, on a small graph and on a large and neglected one."""

from contextlib import closing
from datetime import timedelta

from sqlalchemy import text

from benchmarks.rig import fresh_database, median_ms
from hq_core.model.tasks import Task
from hq_core.model.team import Run
from hq_core.records.goals.message_goal import goal_for
from hq_core.records.routines.away import come_back, go_away, update_away_mode
from hq_core.rules.blind_spots.walks import finish_records, read_records, start_walks, walk_of
from hq_core.rules.goals.backlog import recall_due
from hq_core.rules.goals.lifecycle import create_goal
from hq_core.rules.goals.replies import return_replies
from hq_core.rules.goals.requests import send_request
from hq_core.rules.routines.turns import file_turns
from hq_core.views.briefings.blind_spots import blind_spots
from hq_core.views.briefings.goals import memory_and_neighbours
from hq_core.views.briefings.routines import routines
from hq_core.views.goals import goal_rows
from tests.scene import PRODUCER, Scene

# A third each is open, done and in the backlog. Every other open task waits for the backlog.
GRAPH = """
    SET LOCAL hq.graph_checked = 'on';
    SET LOCAL idle_in_transaction_session_timeout = 0;
    INSERT INTO tasks (goal_id, state, origin, title, role, outcome, boundaries, sources,
        deliverable, done_when, surface_id, unmet, specified_at, created_at, moved_at)
    SELECT 1, (ARRAY['open', 'done', 'backlog'])[n % 3 + 1],
        (ARRAY['owner', 'producer', 'import', 'import', 'import'])[n % 5 + 1], 'Task ' || n,
        'coder', '', '', '', '', '', 1, (n % 6 = 0)::int, at, at, at
    FROM generate_series(1, {count}) n,
        LATERAL (SELECT timestamptz '2030-01-01' + n * interval '10 s' AS at) moment;
    INSERT INTO edges SELECT id, id - 1 FROM tasks WHERE unmet > 0;
    INSERT INTO history (task_id, actor, what, detail, state, at)
    SELECT id, 'producer-1', 'filed', '', 'inbox', created_at FROM tasks;
    ANALYZE
"""


def measure() -> dict[str, float]:
    figures = {}
    for count in (100, 100_000):
        with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
            with scene.db.write() as tx:
                for statement in GRAPH.format(count=count).split(";"):
                    tx.execute(text(statement))
            figures |= {f"{k}, {count:,} tasks, ms": v for k, v in _times(scene).items()}
    return figures


def _times(scene: Scene) -> dict[str, float]:
    sweeps = [return_replies, recall_due, update_away_mode, file_turns, start_walks]
    writers = [memory_and_neighbours, routines, blind_spots]
    with scene.db.write() as tx:
        other, walk, tact = create_goal(tx, "blog"), walk_of(tx, 1, None), Run(goal_id=1)
        later, asking = tx.now + timedelta(days=9), iter(range(3, 100, 3))

        def sweep() -> None:
            for step in sweeps:
                step(tx, scene.settings)

        def request() -> None:
            send_request(tx, tx.get_one(Task, next(asking)), PRODUCER, other, "Aim", "Signs", later)

        records = read_records(tx, 1)
        return {
            "idle sweeps": median_ms(sweep, 99),
            "routing a message": median_ms(lambda: goal_for(tx, "#blog a post", None, None), 9),
            "walking the records": median_ms(lambda: read_records(tx, 1), 3),
            "storing the findings": median_ms(
                lambda: (finish_records(tx, walk, records), tx.flush()), 9
            ),
            "briefing a tact": median_ms(lambda: [write(tx, tact) for write in writers], 9),
            "sending a request": median_ms(request, 9),
            "sweeps with 9 open requests": median_ms(sweep, 99),
            "listing the goals": median_ms(lambda: goal_rows(tx), 9),
            "going away and coming back": median_ms(lambda: (go_away(tx, later), come_back(tx)), 1),
        }
