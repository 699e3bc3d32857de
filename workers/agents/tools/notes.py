"""What a role leaves for the roles that come after it."""

from hq_core.base.storage.database import Tx
from hq_core.model.team import Run
from hq_core.records.delivery.surfaces import all_surfaces
from hq_core.records.team.roles import Role
from hq_core.rules.goals.memory import offer_note
from workers.agents.toolbox import RoleContext, RoleTool


class LeaveNote(RoleTool):
    """Leave later roles one short, lasting fact about this repository that cost you time, such as
    "the tests need TZ=UTC"."""

    task: str | None = None
    text: str

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        is_exposed = role.open_web or run.source_id  # a stranger could dictate the note
        return not (role.read_only or is_exposed) and bool(all_surfaces(tx))

    def run(self, context: RoleContext) -> str:
        with context.working(self.task) as (tx, run, task):
            offer_note(tx, task, run.actor, self.text)
        return "The producer keeps or drops it at review. Another note would replace it."
