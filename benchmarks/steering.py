"""What the look for an unheard packet adds to a tool call: it is made before and after each."""

from contextlib import closing

from benchmarks.rig import fill, fresh_database, median_ms
from hq_core.rules.steering.packets import unheard_packet
from tests.scene import Scene


def measure():
    with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
        fill(scene.db, 100_000, "history")
        run = scene.start(scene.specify())

        def look():
            with scene.db.read() as tx:
                unheard_packet(tx, run.task_id)

        return {"two looks, ms": 2 * median_ms(look, 200)}
