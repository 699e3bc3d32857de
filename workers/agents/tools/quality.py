"""The producer's ways to get better work: a second pair of eyes now, and a rule for next time."""

from hq_core.records.tasks.records import find_task
from hq_core.records.team.reviews import ask_review
from hq_core.rules.team.rules import teach
from workers.agents.toolbox import ProducerContext, ProducerTool


class AddRule(ProducerTool):
    """After a return, or when the owner says never again: add one short, general rule to a role's
    brief for all later work. task: where it came from."""

    task: str
    role: str
    rule: str

    def run(self, context: ProducerContext) -> str:
        with context.write() as (tx, tact):
            teach(tx, tact, find_task(tx, self.task, tact.goal_id), self.role, self.rule)
        return f"{self.role} has the rule, and the owner is told."


class AskReview(ProducerTool):
    """Have a fresh reviewer read and run risky work before you judge it. The task returns to you
    with the findings."""

    task: str
    focus: str = ""

    def run(self, context: ProducerContext) -> str:
        with context.deciding(self.task) as (tx, tact, task):
            ask_review(tx, task, tact.actor, self.focus)
            return f"Asked. {task.name} needs nothing more from you in this tact."
