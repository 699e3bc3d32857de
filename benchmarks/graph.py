"""The task use cases behind the agents' tools, on graphs of several sizes and shapes."""

import statistics
import time
from contextlib import closing

from benchmarks.rig import SHAPES, fill, fresh_database, median_ms
from hq_core.model.tasks import CommentKind
from hq_core.records.tasks.records import add_comment, comments_of, find_task
from hq_core.records.team.runs import incarnation_of
from hq_core.rules.tasks.close import cancel
from hq_core.rules.team.hires import hire
from hq_core.rules.team.incarnations import end_incarnation
from hq_core.rules.team.specification import create_task
from tests.scene import PRODUCER, Scene, spec
from workers.processes.dispatcher import take_steps
from workers.processes.job_runner import STOPPED


def cycle(scene):
    """Create, comment, show, find the ready task and claim it, and close: a commit each."""
    began = time.perf_counter()
    with scene.db.write() as tx:
        name = create_task(tx, 1, PRODUCER, spec()).name
    with scene.on(name) as (tx, task):
        add_comment(tx, task, PRODUCER, CommentKind.COMMENT, "A remark.")
    with scene.db.read() as tx:
        comments_of(tx, find_task(tx, name))
    with scene.db.write() as tx:
        hire(tx, scene.settings)
    with scene.on(name) as (tx, task):
        cancel(tx, task, PRODUCER)
    took = time.perf_counter() - began
    with scene.on(name) as (tx, task):
        end_incarnation(tx, incarnation_of(tx, task).id, STOPPED)
    return took * 1000


def measure():
    figures = {}
    for size, shape in [(100, "history"), (10_000, "history"), *((100_000, s) for s in SHAPES)]:
        with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
            fill(scene.db, size, shape)
            scene.dispatch()
            times = [cycle(scene) for _ in range(50)]
            figures[f"six task operations, {size:,} tasks, {shape}, ms"] = statistics.median(times)
            figures[f"an idle sweep, {size:,} tasks, {shape}, ms"] = median_ms(
                lambda scene=scene: take_steps(scene.db, scene.settings, sweep=True), 30
            )
    return figures
