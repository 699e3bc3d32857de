"""The producer's ways to change work that is under way."""

from pydantic import Field

from hq_core.base.errors import Refused
from hq_core.base.texts import render
from hq_core.model.steering import Fate, Level
from hq_core.records.chat.time_zone import owner_time
from hq_core.records.tasks.records import find_task
from hq_core.records.team.roles import model_for
from hq_core.rules.steering.remarks import steer, withdraw_remark
from hq_core.rules.steering.takeover import hand_over
from hq_core.rules.team.specification import Text
from workers.agents.toolbox import ProducerContext, ProducerTool


class Steer(ProducerTool):
    """Tell a working role a fact and what to do about it. red: going on does harm; cuts off its
    command. amber: can wait for that command, or a quiet window. note: for review and successors.
    withdraws: numbers of unheard remarks to drop."""

    task: str
    level: Level
    fact: str = Field(max_length=2000)
    instruction: Text
    withdraws: tuple[int, ...] = ()

    def run(self, context: ProducerContext) -> str:
        with context.write() as (tx, tact):
            task = find_task(tx, self.task, tact.goal_id)
            for number in self.withdraws:
                withdraw_remark(tx, task, tact.actor, number)
            steered = steer(tx, task, tact, self.level, self.fact, self.instruction)
            until = steered.until and owner_time(tx, steered.until)
            text = render("steered.md", task=task, steered=steered, until=until)
        if steered.remark.fate is Fate.REFUSED:
            raise Refused(text)
        return text


class HandOver(ProducerTool):
    """Give a task and its work so far to a fresh run of a role, optionally on your own model."""

    task: str
    role: str
    why: Text
    stronger_model: bool = False

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            # The tact itself may be on a fallback, which the task must not keep.
            own = model_for(context.role, context.job.settings)
            model = own if self.stronger_model else None
            hand_over(tx, task, tact.actor, self.role, model, self.why)
            return f"{task.name} passes to a fresh {self.role} once no command is running."
