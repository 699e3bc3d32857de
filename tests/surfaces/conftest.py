"""A scene whose owner types commands, and whose surface jobs are the real ones."""

import pytest

from hq_core.base.errors import HQError
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.wiring.jobs import abandon
from tests.forges.conftest import gitea
from tests.goals.conftest import Office
from workers.jobs import surface

__all__ = ["gitea"]


class Phone(Office):
    def work(self):
        """Returns the last message, once no job waits."""
        while job := self.scene.claim("surface"):
            try:
                surface.run(self.context(job))
            except HQError as failure:
                with self.scene.db.write() as tx:
                    abandon(tx, job, Ending(Cause.OUTAGE, str(failure)))
        return self.said()[-1]

    def do(self, line):
        self.type(line)
        return self.work()

    def surfaces(self):
        with self.scene.db.read() as tx:
            return {each.name: each for each in all_surfaces(tx)}


@pytest.fixture
def phone(scene, tmp_path):
    return Phone(scene, tmp_path)
