import os

import pytest

from tests.forges.test_contract import on_base
from tests.git.shop import COMMIT, inside
from workers.base.programs import installed
from workers.workspace.mirrors import mirror_of


@pytest.mark.parametrize("forge", ["gitea"], indirect=True)
def test_large_files_come_from_a_forge_and_go_to_it_with_the_token(rig, shop, monkeypatch):
    program = installed("git-lfs", ("git-lfs >=3.7.1",)) / "bin"
    monkeypatch.setenv("PATH", f"{program}:{os.environ['PATH']}")
    shop.sh(f"git lfs install; git lfs track '*.bin'; echo old > old.bin; {COMMIT}; git push -q")
    shop.mirror = mirror_of(rig.settings, rig.surface)
    clone = shop.clone()
    assert inside(clone, f"cat old.bin; echo new > 'моё фото.bin'; {COMMIT}") == "old"
    with shop.bench(clone.snapshot("Add a picture")) as bench:
        bench.push("hq/picture", None)
    assert on_base(shop, "cat 'моё фото.bin'", "hq/picture") == "new"
