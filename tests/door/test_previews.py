"""A preview that fails says why."""

import pytest

from hq_core.records.delivery.recipe import Recipe
from hq_core.rules.chat.details import show_details
from tests.forges.rig import Rig, add
from tests.git.conftest import shop
from workers.base.job_context import JobContext
from workers.jobs import preview

__all__ = ["shop"]


@pytest.mark.parametrize(
    ("setup", "command", "said"),
    [
        ("", "echo net::ERR_REFUSED", "made no picture.\n\nnet::ERR_REFUSED"),
        ("", "echo No $((6 * 7)).js; seq 200; exit 3", "ended with exit 3.\n\nNo 42.js\n1\n"),
        ("echo No lock file; exit 2", "true", "the setup ended with exit 2.\n\nNo lock file"),
        ("", "truncate -s 11M page.png", "page.png is over 10 MiB."),
    ],
)
def test_the_cause_is_shown(scene, shop, tmp_path, setup, command, said):
    rig = Rig(scene, shop.path)
    rig.work_on(name := scene.specify(), add("more"))
    rig.change_surface(preview=command, recipe=Recipe(setup=setup).model_dump())
    with scene.on(name) as (tx, task):
        show_details(tx, task)
    (scratch := tmp_path / "job").mkdir()
    preview.run(JobContext(scene.db, scene.settings, scene.claim("preview"), scratch))
    assert said in scene.messages()[-1].text
