"""How the producer deals with other goals."""

from pydantic import Field

from hq_core.base.storage.database import Tx
from hq_core.model.team import Run
from hq_core.records.goals.dates import DAY_END, future_moment
from hq_core.records.goals.find_goal import active_goals, find_active_goal
from hq_core.records.team.roles import Role
from hq_core.rules.goals.requests import send_request
from hq_core.rules.goals.transfers import move_task
from hq_core.rules.team.specification import Text
from workers.agents.toolbox import ProducerContext, ProducerTool


class Request(ProducerTool):
    """Ask another goal's producer for something that a task of yours needs. signs: how to tell a
    useful answer. deadline: an ISO date or local time. The task waits; the reply, a refusal or the
    missed deadline comes to your inbox."""

    task: str
    goal: str
    aim: Text = Field(max_length=4000)
    signs: Text = Field(max_length=2000)
    deadline: str

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return len(active_goals(tx)) > 1

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            to = find_active_goal(tx, self.goal)
            deadline = future_moment(tx, self.deadline, DAY_END)
            send_request(tx, task, tact.actor, to, self.aim, self.signs, deadline)
            paused = f" {to.name} is paused, so it may miss the deadline." if to.paused else ""
            return f"Sent. {task.name} waits for the reply, whether or not you specify it.{paused}"


class MoveTask(ProducerTool):
    """Hand the owner's words to the goal that they belong to."""

    task: str
    goal: str

    @classmethod
    def offered(cls, tx: Tx, run: Run, role: Role) -> bool:
        return Request.offered(tx, run, role)

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            move_task(tx, task, to := find_active_goal(tx, self.goal), tact.actor)
            return f"{task.name} is now {to.name}'s, and needs nothing more from you."
