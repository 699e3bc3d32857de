import base64
from pathlib import Path

import pytest

from hq_core.records.delivery.proof import proof_of
from hq_core.records.delivery.recipe import Recipe
from hq_core.records.delivery.submissions import submission_of
from tests.forges.rig import Rig
from tests.git.conftest import shop
from tests.git.shop import COMMIT
from tests.roles.conftest import cli
from workers.agents.handouts import Handouts
from workers.agents.prompts import task_for_producer

__all__ = ["cli", "shop"]

RUN_TESTS = 'for test in tests/test_*.sh; do sh "$test"; done'


def writing(files):
    """A script that commits these files, and deletes those that are None."""
    steps = [
        f"git rm -q '{path}'"
        if text is None
        else f"mkdir -p '{Path(path).parent}'; "
        f"echo {base64.b64encode(text.encode()).decode()} | base64 -d > '{path}'"
        for path, text in files.items()
    ]
    return "; ".join([*steps, COMMIT])


class Prover(Rig):
    def __init__(self, scene, shop):
        super().__init__(scene, shop.path, RUN_TESTS)
        self.shop = shop

    def start_from(self, files, **recipe):
        self.shop.sh(writing(files))
        self.change_surface(recipe=Recipe(**{"checks": [RUN_TESTS]} | recipe).model_dump())

    def submit(self, files):
        self.name = self.scene.specify()
        self.work_on(self.name, writing(files))

    def prove(self, files):
        self.submit(files)
        self.run()
        with self.on(self.name) as (tx, task):
            submission = submission_of(tx, task)
            assert submission.checked_at and not submission.failed, submission.outcomes
            return proof_of(tx, submission)

    def briefing(self):
        with self.on(self.name) as (tx, task):
            return task_for_producer(tx, task.id, Handouts(self.settings.home / "files"))

    def line(self):
        self.accept(self.name)
        return self.texts()[-1]


@pytest.fixture
def prover(scene, shop):
    return Prover(scene, shop)
