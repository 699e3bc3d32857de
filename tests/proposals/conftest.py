import pytest

from hq_core.records.team.roles import find_role
from tests.goals.conftest import office  # noqa: F401
from workers.jobs import proposal


class Desk:
    """The producer proposes, the owner taps, and a worker does what the tap asked for."""

    def __init__(self, office):  # noqa: F811
        self.office, self.scene = office, office.scene

    def call(self, tool, **arguments):
        self.scene.say("please")
        with self.office.tact() as tact:
            try:
                return tact(tool, **arguments)
            finally:
                tact("answer", task=tact.batch[0], text="-")

    def propose(self, kind, **fields):
        self.call("propose", kind=kind, fields=fields)
        return self.asking().text

    def asking(self):
        return [message for message in self.scene.messages() if message.buttons][-1]

    def agree(self):
        self.scene.press(self.asking().buttons[0][1])
        return self.work()

    def work(self):
        while job := self.scene.claim("proposal"):
            proposal.run(self.office.context(job))
        return self.office.said()[-1]

    def role(self, name):
        with self.scene.db.read() as tx:
            return find_role(tx, 1, name)


@pytest.fixture
def desk(office):  # noqa: F811
    return Desk(office)
