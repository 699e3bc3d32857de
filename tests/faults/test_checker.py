"""The checker's verdict on a base's history."""

import shlex
from types import SimpleNamespace

import pytest

from tests.faults.checker import landings
from tests.git.shop import COMMIT, Shop

LAND = f"echo work >> T1-notes; {COMMIT}"
AS_A_MERGE = f"git checkout -qb role; {LAND}; git checkout -q main; git merge -q --no-ff role"


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        (LAND, None),
        ("true", "T1 landed 0 times"),
        (f"{LAND}; {LAND}", "T1 landed 2 times"),
        (f"{LAND}; git commit -qm Again --allow-empty", "lands 0 tasks"),
        (AS_A_MERGE, "brings a role's own commits"),
    ],
)
def test_a_task_must_land_once_and_as_one_commit(scene, tmp_path, script, verdict):
    shop = Shop(tmp_path)
    shop.sh(script)
    world = SimpleNamespace(git=lambda *words: shop.sh(shlex.join(("git", *words))))
    flow = SimpleNamespace(
        world=world, forge=None, surface_of={scene.say(): "shop"}, commented=set()
    )
    with scene.db.read() as tx:
        found = list(landings(flow, tx))
    assert [verdict in each for each in found] == ([True] if verdict else [])
