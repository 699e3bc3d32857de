"""Taking away what the owner once added."""

from typing import Literal

from hq_core.base.storage.database import Tx
from hq_core.model.actions import Kind
from hq_core.model.goals import Goal
from hq_core.records.actions.catalogue import find_command
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, dry_run
from hq_core.records.goals.documents import forget_document
from hq_core.records.mcp.servers import find_server
from hq_core.rules.actions.removal import remove_command
from hq_core.rules.mcp.tool_changes import remove_server
from hq_core.rules.routines.lifecycle import stop_routine
from hq_core.rules.skills.library import remove_skill
from hq_core.rules.team.edit_roles import retire_role


class RemovalProposal(Proposal):
    """Remove something by its name. what: role, skill, action, lookup, mcp, routine or document."""

    called = "remove"
    button = "removal-yes"
    what: Literal["role", "skill", "action", "lookup", "mcp", "routine", "document"]
    name: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        with dry_run(tx):
            name = self._remove(tx, goal)
        return phrase(tx, "removal-proposal", what=self.what, name=name, goal=goal.name)

    def make(self, tx: Tx, goal: Goal) -> None:
        self._remove(tx, goal)

    def _remove(self, tx: Tx, goal: Goal) -> str:
        """Returns how the owner knows what was removed."""
        match self.what:
            case "role":
                retire_role(tx, goal.id, self.name)
            case "skill":
                remove_skill(tx, self.name)
            case "action" | "lookup":
                remove_command(tx, find_command(tx, Kind(self.what), self.name))
            case "mcp":
                remove_server(tx, find_server(tx, self.name))
            case "document":
                forget_document(tx, self.name)
            case "routine":
                routine = stop_routine(tx, self.name)
                return f"{routine.name} ({routine.text})"
        return self.name
