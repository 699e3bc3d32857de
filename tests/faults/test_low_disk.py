"""A low disk is named to the owner, and never blamed on the work."""

import shutil
from types import SimpleNamespace

import pytest

from hq_core.delivery.recipe import Outcome
from hq_core.errors import Unavailable
from hq_core.limits import MIB
from tests.forges.rig import Rig
from tests.git.conftest import shop
from workers.disk import rule_out_low_disk
from workers.sandbox.guard import OUT_OF_DISK

__all__ = ["shop"]


def test_a_check_that_fails_on_a_low_disk_is_run_again(scene, shop, monkeypatch):
    rig = Rig(scene, shop.path, "false")
    rig.work_on(name := scene.specify(), "echo > more; git add more; git commit -qm More")
    with monkeypatch.context() as low:
        low.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=450 * MIB))
        rig.run()
    assert "checks failed" not in scene.history(name)
    rig.run(seconds=5)
    assert "checks failed" in scene.history(name) and scene.task(name).round == 0


def test_a_kill_by_the_guard_is_an_outage_though_the_space_is_back(tmp_path):
    note = f"HQ ended the sandbox: it kept writing with less than 512 {OUT_OF_DISK}.\n"
    with pytest.raises(Unavailable, match="under 512 MiB"):
        rule_out_low_disk(Outcome(command="make", exit_code=137, output=note, seconds=1), tmp_path)
