"""What reaches beyond the producer's own say: the owner's buttons, and other goals."""

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.storage.database import Tx
from hq_core.model.goals import Goal
from hq_core.model.team import Run
from hq_core.records.budgets.money import parse_usd
from hq_core.records.goals.dates import DAY_END, future_moment
from hq_core.records.goals.find_goal import active_goals, find_active_goal
from hq_core.records.team.roles import Role
from hq_core.rules.budgets.proposals import propose_daily_budget
from hq_core.rules.goals.proposals import propose_pause
from hq_core.rules.goals.requests import send_request
from hq_core.rules.goals.transfers import move_task
from hq_core.rules.routines.lifecycle import propose_routine
from hq_core.rules.team.specification import Text
from workers.agents.toolbox import ProducerContext, ProducerTool


class Propose(ProducerTool):
    """Put a button before the owner for one of these. routine: what to do at each turn, with cron,
    five fields in their local time. pause: why this goal should pause. daily_usd: a new budget."""

    routine: str = ""
    cron: str = ""
    pause: str = ""
    daily_usd: float | None = None

    def run(self, context: ProducerContext) -> str:
        is_routine = bool(self.routine or self.cron)
        if is_routine + bool(self.pause) + (self.daily_usd is not None) != 1:
            raise Refused("Propose one thing: a routine with its cron, a pause, or daily_usd.")
        with context.write(wake=False) as (tx, tact):
            goal = tx.get_one(Goal, tact.goal_id)
            if is_routine:
                propose_routine(tx, goal, self.routine, self.cron)
            elif self.pause:
                propose_pause(tx, goal, self.pause)
            else:
                usd = parse_usd(f"{self.daily_usd:.2f}", "daily_usd")
                propose_daily_budget(tx, goal, usd, None)
            return "The owner has the button; only their tap does it. Now decide the item itself."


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
            to, deadline = (
                find_active_goal(tx, self.goal),
                future_moment(tx, self.deadline, DAY_END),
            )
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
