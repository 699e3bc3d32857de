"""A hundred seeded trials of sixteen runaways on one budget, on each kind of API in turn."""

import asyncio
import tempfile
from contextlib import closing
from operator import sub, truediv
from pathlib import Path

from hq_admin.servers.postgres import Postgres
from tests.conftest import Databases
from tests.money.runaways import trial
from tests.scene import Scene
from tests.standins.provider import KINDS


def measure(seeds: range = range(100)) -> dict[str, float]:
    results = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(folder)).used() as url,
        closing(Databases(url)) as databases,
    ):
        for seed in seeds:
            with closing(Scene(databases.fresh(), Path(folder))) as scene:
                results.append(asyncio.run(trial(scene, KINDS[seed % len(KINDS)], seed)))
    budgets, booked, billed, requests, lost = zip(*results, strict=True)
    return {
        "trials": len(results),
        "requests": sum(requests),
        "requests cut or killed": sum(lost),
        "most of a budget billed, %": float(max(map(truediv, billed, budgets))) * 100,
        "least booked over billed, $": float(min(map(sub, booked, billed))),
    }
