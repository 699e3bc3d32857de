"""What HQ adds to a lookup and to an action."""

import subprocess
from contextlib import closing
from statistics import median

from benchmarks.rig import fresh_database, median_ms
from hq_core.base.storage.named_secrets import keep_secret
from hq_core.records.actions.definition import Definition
from hq_core.rules.actions.upkeep import advance_requests
from tests.actions.desk import Desk
from tests.scene import Scene
from workers.actions.definitions import query_definition
from workers.actions.runner import Runner

ROWS = "select n, md5(n::text), n * 0.01 from generate_series(1, {}) n"


def measure() -> dict[str, float]:
    with fresh_database() as (url, folder), closing(Scene(url, folder)) as scene:
        settings = scene.settings
        with scene.db.write() as tx:
            keep_secret(tx, settings, "HQ_SECRET_SALES", scene.db.url)
        plain, query = Definition(words=("true",)), query_definition("SALES", (), "", (), (), 60)
        desk = Desk(scene, folder)
        desk.define()

        def rows(count: int) -> None:
            done = Runner(settings, query, folder).look_up({"query": ROWS.format(count)})
            assert done.output.count(b"\n") == count + 1

        def tap_to_result(number: int) -> float:
            desk.offer(to=str(number))
            return median_ms(lambda: (scene.tap("Run it"), desk.work()), times=1)

        with scene.db.write_unlocked() as tx:
            sweep = median_ms(lambda: advance_requests(tx, settings), times=99)
        return {
            "a bare command, ms": median_ms(lambda: subprocess.run(["true"], check=True), 9),
            "the same as a lookup, ms": median_ms(
                lambda: Runner(settings, plain, folder).look_up({}), 9
            ),
            "Postgres lookup of 10 rows, ms": median_ms(lambda: rows(10), times=5),
            "Postgres lookup of 500,000 rows, ms": median_ms(lambda: rows(500_000), times=3),
            "tap to an action's result, with no queue, ms": median(map(tap_to_result, range(9))),
            "idle sweep, ms": sweep,
        }
