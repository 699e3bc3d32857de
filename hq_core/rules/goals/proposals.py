"""What the producer may only propose for a goal."""

from typing import Literal

from sqlalchemy import select

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.records.chat.language import phrase
from hq_core.records.chat.proposals import Proposal, dry_run
from hq_core.records.goals.find_goal import as_name, find_goal
from hq_core.rules.goals import lifecycle
from hq_core.rules.goals.outlook import ask_for_plan
from hq_core.rules.steering.pauses import pause


class PauseProposal(Proposal):
    """Pause this goal. why: one sentence for the owner."""

    called = "pause"
    button = "pause-proposal-yes"
    why: str

    def shown(self, tx: Tx, goal: Goal) -> str:
        return phrase(tx, "pause-proposal", goal=goal.name, why=self.why)

    def make(self, tx: Tx, goal: Goal) -> None:
        pause(tx, goal)


class GoalProposal(Proposal):
    """Start a goal, which has its own producer, board and budget and gets a plan for its purpose.
    name: one word. For a goal that exists, this one too, give only what changes. state: active,
    paused or archived."""

    called = "goal"
    may_go_stale = True
    name: str
    purpose: str = ""
    new_name: str = ""
    state: Literal["active", "paused", "archived"] | None = None

    def shown(self, tx: Tx, goal: Goal) -> str:
        name, is_new = as_name(self.name), self._is_new(tx)
        with dry_run(tx):
            self._change(tx)
        changes = {"purpose": self.purpose, "name": as_name(self.new_name), "state": self.state}
        lines = [phrase(tx, f"goal-proposed-{k}", value=v) for k, v in changes.items() if v]
        if not (lines or is_new):
            raise Refused(f"{name} exists: give its purpose, new_name or state.")
        key = "goal-new-proposal" if is_new else "goal-change-proposal"
        return "\n".join([phrase(tx, key, name=name), *lines])

    def make(self, tx: Tx, goal: Goal) -> str | None:
        is_new = self._is_new(tx)
        ask_for_plan(tx, changed := self._change(tx))
        return phrase(tx, "goal-created", name=changed.name) if is_new else None

    def _is_new(self, tx: Tx) -> bool:
        return tx.scalar(select(Goal.id).filter_by(name=as_name(self.name))) is None

    def _change(self, tx: Tx) -> Goal:
        goal = (lifecycle.create_goal if self._is_new(tx) else find_goal)(tx, self.name)
        if self.purpose:
            lifecycle.set_purpose(tx, goal, self.purpose)
        if self.new_name:
            lifecycle.rename_goal(tx, goal, self.new_name)
        match self.state:
            case "active":
                lifecycle.reopen_goal(tx, goal)
            case "paused":
                pause(tx, goal)
            case "archived":
                lifecycle.archive_goal(tx, goal)
        return goal
