import pytest

from hq_core.model.jobs import Job
from hq_core.records.team.roles import find_role
from hq_core.rules.team.tacts import end_tact
from tests.door.conftest import bot, chat, stopped_bot  # noqa: F401
from tests.steering.conftest import working  # noqa: F401
from workers.agents.handouts import Handouts
from workers.agents.offered_tools import load_tools
from workers.agents.prompts import tact_opening
from workers.agents.toolbox import ProducerContext, ProducerTool, run_tool
from workers.base.job_context import JobContext


class Tact:
    """The tact that is due, with its first message and the producer's real tools."""

    def __init__(self, scene, folder):
        self.scene, (self.run, self.items) = scene, scene.tact()
        handouts = Handouts(folder / "files")
        with scene.db.write() as tx:
            batch = [int(name[1:]) for name in self.items]
            self.opening = tact_opening(tx, self.run, batch, handouts)
            job = JobContext(scene.db, scene.settings, tx.get_one(Job, self.run.job_id), folder)
            role = find_role(tx, self.run.goal_id, "producer")
        self._context = ProducerContext(job, self.run, role, handouts)

    def call(self, name, **arguments):
        load_tools()
        (tool,) = (each for each in ProducerTool.__subclasses__() if each.called == name)
        return run_tool(tool.parse(arguments), self._context)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.scene.db.write() as tx:
            end_tact(tx, self.run.id)


@pytest.fixture
def tact(scene, tmp_path):
    return lambda: Tact(scene, tmp_path)
