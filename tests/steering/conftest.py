from datetime import timedelta

import pytest

from hq_core.model.steering import Level, PhaseKind
from hq_core.model.team import Run
from hq_core.records.jobs.endings import Cause, Ending
from hq_core.records.team.roles import find_role
from hq_core.records.team.runs import add_run
from hq_core.rules.steering import phases
from hq_core.rules.steering.quiet_window import quiet_until
from hq_core.rules.steering.remarks import steer
from hq_core.rules.team import incarnations
from hq_core.rules.team.tacts import end_tact


class Working:
    """One task with an incarnation at work, and a producer that steers it."""

    def __init__(self, scene):
        self.scene, self.name = scene, scene.specify()
        self.run = scene.start(self.name)

    def do(self, step, *arguments, **options):
        with self.scene.as_run(self.run) as (tx, run):
            return step(tx, run, incarnations.own_task(tx, run), *arguments, **options)

    def tact(self, *remarks, ends=True):
        with self.scene.on(self.name) as (tx, task):
            live = tx.query(Run).filter_by(role="producer", ended_at=None).first()
            tact = live or add_run(tx, 1, find_role(tx, 1, "producer"), "any", "main")
            results = [steer(tx, task, tact, Level(how), fact, "Mind it.") for how, fact in remarks]
            if ends:
                end_tact(tx, tact.id)
            return results

    def hear(self):
        return self.do(phases.hear)

    def comment(self):
        self.do(lambda tx, run, _: incarnations.comment(tx, run, "Checked."))

    def phase(self, minutes, kind=PhaseKind.BUILD):
        length = timedelta(minutes=minutes)
        self.do(lambda tx, run, _: phases.announce_phase(tx, run, "build", kind, length))

    def quiet_until(self):
        with self.scene.on(self.name) as (tx, task):
            return quiet_until(tx, task)

    def end(self):
        with self.scene.db.write() as tx:
            incarnations.end_incarnation(tx, self.run.id, Ending(Cause.INTERRUPTED, "a restart"))

    def restart(self):
        """Returns the packet that the successor starts with."""
        self.end()
        self.run = self.scene.start(self.name)
        return self.do(phases.begin_work)


@pytest.fixture
def working(scene):
    return Working(scene)
