"""A hundred seeded trials of sixteen runaways on one budget: `python -m benchmarks.runaways`."""

import asyncio
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from hq_admin.servers.postgres import embedded_postgres
from tests.conftest import Databases
from tests.money.runaways import trial
from tests.scene import Scene


def main(first: int = 0, end: int = 100) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded_postgres(Path(folder)) as url,
        closing(Databases(url)) as databases,
    ):
        for seed in range(first, end):
            with closing(Scene(databases.fresh(), Path(folder))) as scene:
                budget, booked, billed, requests, lost = asyncio.run(trial(scene, seed))
            print(
                f"seed {seed}: budget {budget}, booked {booked:.4f}, billed {billed:.4f},"
                f" {requests} requests, {lost} cut or killed",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
