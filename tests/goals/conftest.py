"""A scene whose producer calls the real tools, and whose walks are the real job."""

from contextlib import contextmanager

import pytest

from bot.commands import all_commands
from hq_core.model.jobs import Job
from hq_core.model.team import PRODUCER
from hq_core.records.chat.time_zone import set_time_zone
from hq_core.records.tasks.records import find_task
from hq_core.records.team.roles import find_role
from hq_core.rules.goals.lifecycle import create_goal
from hq_core.rules.team.tacts import end_tact
from tests.scene import spec
from workers.agents import prompts
from workers.agents.handouts import Handouts
from workers.agents.offered_tools import load_tools, tools_for
from workers.agents.toolbox import ProducerContext, ProducerTool, run_tool
from workers.base.job_context import JobContext
from workers.jobs import walk


class Tact:
    def __init__(self, office, run, batch):
        scene, self.run, self.batch = office.scene, run, batch
        handouts = Handouts(office.folder / "files")
        with scene.db.write_unlocked() as tx:
            role = find_role(tx, run.goal_id, PRODUCER)
            self.tools = tools_for(tx, ProducerTool, run, role)
            ids = [find_task(tx, name).id for name in batch]
            self.opening = prompts.tact_opening(tx, run, ids, handouts)
            self._context = ProducerContext(
                office.context(tx.get(Job, run.job_id)), run, role, handouts
            )

    def __call__(self, tool, **arguments):
        return run_tool(self.tools[tool].parse(arguments), self._context)

    def specify(self, task, **changes):
        return self("specify", task=task, **spec(**changes).model_dump())

    def create(self, parent=None, covers=None, **changes):
        made = self("create_task", parent=parent, covers=covers, **spec(**changes).model_dump())
        return made.split()[1].rstrip(".")


class Office:
    def __init__(self, scene, folder):
        self.scene, self.folder = scene, folder
        load_tools()
        with scene.db.write() as tx:
            set_time_zone(tx, "UTC")

    def context(self, job):
        return JobContext(self.scene.db, self.scene.settings, job, self.folder)

    def add_goal(self, name, purpose=""):
        with self.scene.db.write() as tx:
            return create_goal(tx, name, purpose).id

    def type(self, line):
        """A chat command."""
        name, _, argument = line.removeprefix("/").partition(" ")
        with self.scene.db.write() as tx:
            return all_commands()[name].run(tx, argument)

    @contextmanager
    def tact(self):
        run, batch = self.scene.tact()
        assert run, "no tact is due"
        yield Tact(self, run, batch)
        with self.scene.db.write() as tx:
            end_tact(tx, run.id)

    def is_idle(self):
        self.scene.dispatch()
        return not [run for run in self.scene.live_runs() if run.task_id is None]

    def walk(self, **after):
        """Time passes, and the walks that are then due are made."""
        self.scene.dispatch()
        self.scene.wait(**after)
        while job := self.scene.claim("walk"):
            walk.run(self.context(job))

    def said(self):
        return [message.text for message in self.scene.messages() if message.form != "card"]


@pytest.fixture
def office(scene, tmp_path):
    return Office(scene, tmp_path)
