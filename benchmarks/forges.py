"""What watching twenty pull requests costs, and the scan for secrets."""

import random
import time
from contextlib import closing

from benchmarks.rig import fresh_database, median_ms
from tests.forges.on_github import OnGitHub
from tests.forges.rig import HostedRig, add, put_on
from tests.git.shop import Shop
from tests.scene import Scene
from tests.standins.github import GitHub
from workers.git.secret_scan import find_secrets

PULLS = 20


def measure() -> dict[str, float]:
    with fresh_database() as (url, folder), closing(GitHub(folder)) as github:
        shop, forge = Shop(folder), OnGitHub(github, "shop", "trunk")
        figures = {f"scan of {n} new files, ms": _scan(shop, n) for n in (1, 2000)}
        put_on(forge, shop)
        with closing(Scene(url, folder)) as scene:
            return figures | _watch(HostedRig(scene, forge), forge)


def _scan(shop, files):
    clone, numbers = shop.clone(), random.Random(files)
    for n in range(files):
        lines = (f"value_{k} = compute({numbers.random()})\n" for k in range(150))
        (clone.path / f"module_{n}.py").write_text("".join(lines))
    with shop.bench(clone.snapshot("Add modules")) as bench:
        return median_ms(lambda: find_secrets(bench, shop.root), 3)


def _watch(rig, forge):
    """The hour in which all are opened, pass CI and get a comment, on a stub clock."""
    github, tips = forge.github, []
    for n in range(PULLS):
        rig.deliver(add(f"file {n}"))
        tips.append(rig.tip)
    rig.run(minutes=1)
    for tip, pull in zip(tips, rig.pulls(), strict=True):
        forge.report(tip, "success")
        forge.comment(pull.number, "stranger", "Nice.")
    rig.run(minutes=15)
    counted, asked, began = github.counted, github.asked, time.perf_counter()
    rig.run(minutes=3)
    return {
        "20 pull requests opened, green and commented on: counted requests": counted,
        "a quiet poll of all 20: counted requests": github.counted - counted,
        "a quiet poll of all 20: free requests": github.asked - asked,
        "a quiet poll of all 20, with the stand-in's own time, s": time.perf_counter() - began,
    }
