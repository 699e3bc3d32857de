"""What HQ adds to a lookup and to an action."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

from hq_admin.servers.postgres import Postgres
from hq_core.base.storage.named_secrets import keep_secret
from hq_core.records.actions.definition import Definition
from hq_core.rules.actions.upkeep import advance_requests
from tests.actions.desk import Desk
from tests.conftest import Databases
from tests.scene import Scene
from workers.actions.definitions import query_definition
from workers.actions.runner import Runner

ROWS = "select n, md5(n::text), n * 0.01 from generate_series(1, {}) n"


def milliseconds(work: Callable[[], object], times: int = 9) -> float:
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return median(taken) * 1000


def measure() -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(folder)).used() as url,
        closing(Databases(url)) as databases,
        closing(Scene(databases.fresh(), Path(folder))) as scene,
    ):
        home, settings = Path(folder), scene.settings
        with scene.db.write() as tx:
            keep_secret(tx, settings, "HQ_SECRET_SALES", scene.db.url)
        plain, query = Definition(words=("true",)), query_definition("SALES", (), "", (), (), 60)
        desk = Desk(scene, home)
        desk.define()

        def rows(count: int) -> None:
            done = Runner(settings, query, home).look_up({"query": ROWS.format(count)})
            assert done.output.count(b"\n") == count + 1

        def tap_to_result(number: int) -> float:
            desk.offer(to=str(number))
            return milliseconds(lambda: (scene.tap("Run it"), desk.work()), times=1)

        with scene.db.write_unlocked() as tx:
            sweep = milliseconds(lambda: advance_requests(tx, settings), times=99)
        return {
            "a bare command, ms": milliseconds(lambda: subprocess.run(["true"], check=True)),
            "the same as a lookup, ms": milliseconds(
                lambda: Runner(settings, plain, home).look_up({})
            ),
            "Postgres lookup of 10 rows, ms": milliseconds(lambda: rows(10), times=5),
            "Postgres lookup of 500,000 rows, ms": milliseconds(lambda: rows(500_000), times=3),
            "tap to an action's result, with no queue, ms": median(map(tap_to_result, range(9))),
            "idle sweep, ms": sweep,
        }
